#pragma once

#include <vector>

#include "codonbayes/core/objective.hpp"

namespace codonbayes {

/// For each of the objective's quantities, from the curvature at a maximum, with the parameters that are at a bound
/// held there. NaN for a quantity that depends on those alone, or on a direction in which the likelihood is flat.
[[nodiscard]] std::vector<double> standard_errors(Objective& objective, const Point& maximum,
                                                  std::span<const double> gradient);

}  // namespace codonbayes
