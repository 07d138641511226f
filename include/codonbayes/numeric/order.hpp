#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

namespace codonbayes {

/// The places of small non-negative keys, by key and then as in `ties`, or by place if that is empty. A counting sort,
/// so it takes linear time.
[[nodiscard]] inline std::vector<int> order_by_key(std::span<const int> keys, std::span<const int> ties = {}) {
  std::vector<int> next(*std::ranges::max_element(keys) + 2);
  for (const int key : keys) ++next[key + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<int> places(keys.size());
  for (int rank = 0; rank < std::ssize(keys); ++rank) {
    const int place = ties.empty() ? rank : ties[rank];
    places[next[keys[place]]++] = place;
  }
  return places;
}

}  // namespace codonbayes
