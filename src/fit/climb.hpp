#pragma once

#include <limits>

#include "codonbayes/core/objective.hpp"

namespace codonbayes {

struct Summit {
  Point point;
  double log_likelihood = -std::numeric_limits<double>::infinity();
};

/// Goes uphill by quasi-Newton steps, to a maximum or until it stalls below `to_beat` or all but reaches it. The result
/// is never below the start.
[[nodiscard]] Summit climb(Objective& objective, const Point& start, const Summit& to_beat, double tolerance);

/// The point with every coordinate about a standard error or more from its bounds.
[[nodiscard]] Point away_from_bounds(const Objective& objective, Point point);

/// What one Newton step within the bounds would gain, if the objective's guess at the curvature were right.
[[nodiscard]] double expected_gain(const Objective& objective, const Point& point, std::span<const double> gradient);

}  // namespace codonbayes
