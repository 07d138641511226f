#pragma once

#include <cmath>

namespace codonbayes {

/// h(S) = S / (1 - exp(-S)): how much more often than a neutral mutation one of scaled selection S is fixed.
[[nodiscard]] inline double fixation_factor(double selection) {
  return selection == 0 ? 1 : -selection / std::expm1(-selection);
}

}  // namespace codonbayes
