#include "codonbayes/diagnostics/criteria.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace codonbayes {

Assessment assess(Monitor monitor, const Convergence& convergence, double target_ess) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (monitor == Monitor::kNone || convergence.constant) return {.max_r_hat = kInfinity, .min_ess = 0, .shortfall = 0};

  // Among hundreds of converged quantities some would always fail 1.01, so only the few that users report must meet it.
  const bool headline = monitor == Monitor::kHeadline;
  const double max_r_hat = headline ? 1.01 : 1.05;
  const double min_ess = headline ? target_ess : target_ess / 4;
  if (std::isnan(convergence.r_hat + convergence.ess_bulk + convergence.ess_tail))
    return {max_r_hat, min_ess, kInfinity};
  const double ess = std::min(convergence.ess_bulk, convergence.ess_tail);
  return {max_r_hat, min_ess, std::max(min_ess / ess, (convergence.r_hat - 1) / (max_r_hat - 1))};
}

}  // namespace codonbayes
