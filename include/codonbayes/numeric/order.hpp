#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

namespace codonbayes {

/// The places of small non-negative keys, by key and then by place. A counting sort, so it takes linear time.
[[nodiscard]] inline std::vector<int> order_by_key(std::span<const int> keys) {
  std::vector<int> next(*std::ranges::max_element(keys) + 2);
  for (const int key : keys) ++next[key + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<int> places(keys.size());
  for (int place = 0; place < std::ssize(keys); ++place) places[next[keys[place]]++] = place;
  return places;
}

}  // namespace codonbayes
