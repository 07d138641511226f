#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <vector>

namespace codonbayes {

/// The p-values adjusted as by Benjamini and Hochberg (1995).
[[nodiscard]] inline std::vector<double> false_discovery_rates(const std::vector<double>& p) {
  std::vector<std::size_t> order(p.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t site) { return p[site]; });
  std::vector<double> q(p.size());
  double least = 1;
  for (std::size_t rank = p.size(); rank > 0; --rank) {
    q[order[rank - 1]] = least =
        std::min(least, p[order[rank - 1]] * static_cast<double>(p.size()) / static_cast<double>(rank));
  }
  return q;
}

}  // namespace codonbayes
