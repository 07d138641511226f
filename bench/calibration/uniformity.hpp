#pragma once

#include <span>
#include <string>

namespace codonbayes {

/// Neyman's smooth test, on the first four Legendre polynomials. Each gives a z-score.
struct Uniformity {
  double shift;   ///< Positive if the values lie high: the draws are too low.
  double spread;  ///< Positive if they lie at both ends: the draws are too narrow, or not independent.
  double p_value;
};

/// For values between 0 and 1.
[[nodiscard]] Uniformity test_uniformity(std::span<const double> values);

/// The counts in ten equal bins.
[[nodiscard]] std::string histogram(std::span<const double> values);

}  // namespace codonbayes
