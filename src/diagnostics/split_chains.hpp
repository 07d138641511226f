#pragma once

#include <Eigen/Core>

namespace codonbayes {

/// A column for each half of each chain.
using SplitChains = Eigen::MatrixXd;

/// The potential scale reduction factor. NaN if all values are equal.
[[nodiscard]] double split_r_hat(const SplitChains& halves);

/// The effective sample size, by Geyer's (1992) initial monotone sequence. That of equal values is their number.
[[nodiscard]] double split_ess(const SplitChains& halves);

}  // namespace codonbayes
