#pragma once

#include <numeric>
#include <span>

namespace codonbayes {

[[nodiscard]] inline double dot(std::span<const double> first, std::span<const double> second) {
  return std::inner_product(first.begin(), first.end(), second.begin(), 0.0);
}

}  // namespace codonbayes
