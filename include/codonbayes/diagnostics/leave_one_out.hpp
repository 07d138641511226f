#pragma once

#include <cstddef>
#include <span>

namespace codonbayes {

/// Fewer draws leave too few in the tail to fit it.
inline constexpr std::size_t kLeastLooDraws = 30;

/// How well one observation is predicted from the others.
struct PointLoo {
  double elpd;      ///< The log of its predictive density without it.
  double lpd;       ///< The same with it.
  double pareto_k;  ///< Of the tail of the importance ratios; NaN if that is flat.
};

/// Pareto-smoothed importance sampling (Vehtari, Simpson, Gelman, Yao and Gabry 2024), on the observation's
/// log-likelihood at each of at least `kLeastLooDraws` draws, which are taken to be independent.
[[nodiscard]] PointLoo leave_one_out(std::span<const double> log_likelihoods);

/// The highest Pareto k at which this many draws give a reliable estimate.
[[nodiscard]] double highest_reliable_k(std::size_t draws);

}  // namespace codonbayes
