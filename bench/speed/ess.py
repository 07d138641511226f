"""The one estimator of effective sample size for all programs that are compared (Vehtari et al. 2021)."""
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

Draws = NDArray[np.float64]


def split_ess(draws: Draws) -> float:
    """The effective size of one chain, whose halves count as two so that a drift lowers it."""
    length = len(draws) // 2
    halves = draws[:2 * length].reshape(2, length)
    transform = np.fft.rfft(halves - halves.mean(axis=1, keepdims=True), n=2 * length)
    covariances = np.fft.irfft(transform * transform.conj())[:, :length].mean(axis=0) / length
    variance = covariances[0] + halves.mean(axis=1).var(ddof=1)
    if variance == 0:
        return float(halves.size)
    correlations = 1 - (covariances[0] * length / (length - 1) - covariances) / variance
    correlations[0] = 1

    # Geyer's rule: add pairs of lags while they are positive, and let none exceed the one before.
    time, ceiling = -1.0, np.inf
    for even, odd in zip(correlations[::2], correlations[1::2]):
        ceiling = min(ceiling, even + odd)
        if ceiling <= 0:
            break
        time += 2 * ceiling
    return float(halves.size / max(time, 1 / np.log10(halves.size)))


def bulk_ess(draws: Draws) -> float:
    """That of the normal scores of the ranks; tied draws share their mean rank."""
    _, position, ties = np.unique(draws, return_inverse=True, return_counts=True)
    ranks = np.cumsum(ties) - (ties - 1) / 2
    scores = np.array([NormalDist().inv_cdf((rank - 3 / 8) / (len(draws) + 1 / 4)) for rank in ranks])
    return split_ess(scores[position])


def tail_ess(draws: Draws) -> float:
    """The lower of those for the 5% and 95% quantiles. Overrelaxed moves raise the bulk's but not this one."""
    return min(split_ess((draws <= cut).astype(np.float64)) for cut in np.quantile(draws, [0.05, 0.95]))
