"""Prints the table of expected values in convergence_test.cpp. Needs ArviZ."""
from collections.abc import Callable, Iterator
from importlib import import_module
import math

Transform = Callable[[float, int], float]


def uniforms() -> Iterator[float]:
    """The stream of std::minstd_rand, scaled to (-0.5, 0.5)."""
    state = 1
    while True:
        state = state * 48271 % 2147483647
        yield state / 2147483647 - 0.5


def autoregression(chains: int, length: int, memory: float, transform: Transform) -> list[list[float]]:
    noise = uniforms()
    draws: list[list[float]] = [[] for _ in range(chains)]
    for chain in range(chains):
        value = 0.0
        for _ in range(length):
            value = memory * value + next(noise)
            draws[chain].append(transform(value, chain))
    return draws


TRANSFORMS: dict[str, Transform] = {
    "unchanged": lambda value, _: value,
    "rounded": lambda value, _: math.floor(2 * value),
    "binary": lambda value, _: float(value > 0),
    "skewed": lambda value, _: math.exp(6 * value),
    "one_shifted": lambda value, chain: value + 0.3 * (chain == 0),
    "one_wider": lambda value, chain: value * (3 if chain == 0 else 1),
    "one_stuck": lambda value, chain: 0.25 if chain == 0 else value,
}

CASES = [
    ("Independent", 4, 1000, 0.0, "unchanged"),
    ("Correlated", 4, 1000, 0.9, "unchanged"),
    ("Slow", 4, 3000, 0.998, "unchanged"),
    ("OddLength", 3, 201, 0.5, "unchanged"),
    ("Short", 2, 11, 0.5, "unchanged"),
    ("Antithetic", 4, 500, -0.3, "unchanged"),
    ("StronglyAntithetic", 4, 500, -0.9, "unchanged"),
    ("Ties", 4, 333, 0.7, "rounded"),
    ("TwoValues", 4, 400, 0.7, "binary"),
    ("HeavyTail", 4, 600, 0.6, "skewed"),
    ("ShiftedChain", 4, 600, 0.3, "one_shifted"),
    ("WideChain", 4, 600, 0.3, "one_wider"),
    ("StuckChain", 4, 600, 0.3, "one_stuck"),
]


def main() -> None:
    stats = import_module("arviz_stats.base").array_stats
    array = import_module("numpy").array
    for name, chains, length, memory, transform in CASES:
        draws = array(autoregression(chains, length, memory, TRANSFORMS[transform]), dtype=float)
        values = [
            stats.rhat(draws, method="rank"),
            stats.ess(draws, method="bulk"),
            stats.ess(draws, method="tail", prob=(0.05, 0.95)),
            stats.mcse(draws, method="mean"),
        ]
        numbers = ", ".join(f"{float(value):.10g}" for value in values)
        print(f'{{"{name}", {chains}, {length}, {memory}, {transform}, {numbers}}},')


if __name__ == "__main__":
    main()
