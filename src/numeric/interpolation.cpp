#include "codonbayes/numeric/interpolation.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace codonbayes {

std::vector<double> chebyshev_points(double low, double high, int count) {
  std::vector<double> points(count);
  for (int i = 0; i < count; ++i)
    points[i] = (low + high - (high - low) * std::cos(std::numbers::pi * (i + 0.5) / count)) / 2;
  return points;
}

int chebyshev_points_needed(double low, double high, double strip, double tolerance) {
  if (high <= low) return 1;
  return std::max(1, static_cast<int>(std::ceil(-std::log(tolerance) / std::asinh(2 * strip / (high - low)))));
}

void lagrange_weights(std::span<const double> points, double x, std::span<double> weights) {
  for (std::size_t i = 0; i < points.size(); ++i) {
    weights[i] = 1;
    for (std::size_t j = 0; j < points.size(); ++j)
      weights[i] *= i == j ? 1 : (x - points[j]) / (points[i] - points[j]);
  }
}

// Newton's divided differences, multiplied out.
Interpolant::Interpolant(const std::array<double, kPoints>& values) : coefficients_(values) {
  static const std::vector<double> kAt = chebyshev_points(-1, 1, kPoints);
  auto& c = coefficients_;
  for (int order = 1; order < kPoints; ++order) {
    for (int i = kPoints - 1; i >= order; --i) c[i] = (c[i] - c[i - 1]) / (kAt[i] - kAt[i - order]);
  }
  for (int order = kPoints - 2; order >= 0; --order) {
    for (int i = order; i < kPoints - 1; ++i) c[i] -= kAt[order] * c[i + 1];
  }
}

}  // namespace codonbayes
