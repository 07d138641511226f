#pragma once

#include <vector>

namespace codonbayes {

/// The draws of one quantity: a vector for each chain, all of one length.
using ChainDraws = std::vector<std::vector<double>>;

/// The diagnostics of Vehtari et al. (2021). All are NaN for a constant quantity or too few draws.
struct Convergence {
  double r_hat;  ///< The larger of the rank-normalised split R-hat and its folded form.
  double ess_bulk;
  double ess_tail;
};

[[nodiscard]] Convergence diagnose(const ChainDraws& draws);

/// The Monte Carlo standard error of the mean of all draws.
[[nodiscard]] double mean_standard_error(const ChainDraws& draws);

}  // namespace codonbayes
