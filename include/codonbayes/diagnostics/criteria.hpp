#pragma once

#include "codonbayes/core/schema.hpp"
#include "codonbayes/diagnostics/convergence.hpp"

namespace codonbayes {

inline constexpr double kDefaultTargetEss = 400;

/// What the stopping rule asks of one quantity, and how near it is.
struct Assessment {
  double max_r_hat;
  double min_ess;  ///< Of both the bulk and the tails.
  /// About how many times as many draws the quantity needs, taking ESS to grow, and R-hat - 1 to shrink, in proportion
  /// to them. 0 if nothing is asked of it; infinite if its draws have no diagnostics.
  double shortfall;

  [[nodiscard]] bool passes() const { return shortfall <= 1; }
};

/// Headline quantities need R-hat <= 1.01 and the target ESS; supporting ones, 1.05 and a quarter of it. Nothing is
/// asked of a constant.
[[nodiscard]] Assessment assess(Monitor monitor, const Convergence& convergence, double target_ess);

}  // namespace codonbayes
