#include "uniformity.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <numeric>

namespace codonbayes {

Uniformity test_uniformity(std::span<const double> values) {
  std::array<double, 4> scores{};
  for (unsigned degree = 1; degree <= scores.size(); ++degree) {
    const double scale = std::sqrt((2.0 * degree + 1) / static_cast<double>(values.size()));
    for (const double value : values) scores[degree - 1] += scale * std::legendre(degree, 2 * value - 1);
  }
  const double chi_square = std::inner_product(scores.begin(), scores.end(), scores.begin(), 0.0);
  return {scores[0], scores[1], boost::math::gamma_q(0.5 * scores.size(), chi_square / 2)};
}

std::string histogram(std::span<const double> values) {
  constexpr int kBins = 10;
  std::array<int, kBins> counts{};
  for (const double value : values) ++counts[std::min(kBins - 1, static_cast<int>(value * kBins))];
  return fmt::format("{:4}", fmt::join(counts, " "));
}

}  // namespace codonbayes
