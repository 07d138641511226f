#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace codonbayes {

struct Discovery {
  std::size_t site;
  double rate;  ///< The mean of 1 - p over this site and those before it.
};

/// The longest list, by falling probability and then by site, whose Bayesian false-discovery rate is at most `rate`.
[[nodiscard]] std::vector<Discovery> discoveries(std::span<const double> probabilities, double rate);

}  // namespace codonbayes
