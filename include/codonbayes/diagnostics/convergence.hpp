#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace codonbayes {

/// The draws of one quantity: a vector for each chain, all of one length.
using ChainDraws = std::vector<std::vector<double>>;

/// Shorter chains have no diagnostics: their halves would leave too few lags to show any autocorrelation.
inline constexpr std::size_t kMinimumDraws = 10;

/// The diagnostics of Vehtari et al. (2021). All are NaN for a constant quantity, for too few draws, and if a draw is
/// not finite.
struct Convergence {
  double r_hat;  ///< The larger of the rank-normalised split R-hat and its folded form.
  double ess_bulk;
  double ess_tail;
  bool constant = false;  ///< There are enough draws, and all chains hold one and the same value.
};

[[nodiscard]] Convergence diagnose(const ChainDraws& draws);

/// The Monte Carlo standard error of the mean of all draws: 0 for a constant quantity, NaN where `diagnose` gives no
/// answer for another reason.
[[nodiscard]] double mean_standard_error(const ChainDraws& draws);

/// Interpolates linearly between ascending values, as R and NumPy do by default.
[[nodiscard]] double quantile_of_sorted(std::span<const double> sorted, double probability);

}  // namespace codonbayes
