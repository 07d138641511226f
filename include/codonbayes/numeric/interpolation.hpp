#pragma once

#include <array>
#include <span>
#include <vector>

namespace codonbayes {

/// The zeros of the Chebyshev polynomial of this degree, moved to [low, high].
[[nodiscard]] std::vector<double> chebyshev_points(double low, double high, int count);

/// How many of those interpolate to about this tolerance a function that is analytic within `strip` of the real axis.
[[nodiscard]] int chebyshev_points_needed(double low, double high, double strip, double tolerance);

/// The polynomial through values at the points is, at x, the sum of the values times these weights.
void lagrange_weights(std::span<const double> points, double x, std::span<double> weights);

/// The polynomial through values at `chebyshev_points(-1, 1, kPoints)`.
class Interpolant {
 public:
  static constexpr int kPoints = 9;

  Interpolant() = default;
  explicit Interpolant(const std::array<double, kPoints>& values);

  /// By Estrin's scheme, whose products do not wait for each other.
  [[nodiscard]] double operator()(double x) const {
    const auto& c = coefficients_;
    const double x2 = x * x;
    const double x4 = x2 * x2;
    return (c[0] + c[1] * x) + x2 * (c[2] + c[3] * x) + x4 * ((c[4] + c[5] * x) + x2 * (c[6] + c[7] * x) + x4 * c[8]);
  }

 private:
  std::array<double, kPoints> coefficients_{};
};

}  // namespace codonbayes
