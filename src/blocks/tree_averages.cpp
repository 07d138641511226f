#include "tree_averages.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace codonbayes {

Strength typical_strength(const BranchEffects& effects, std::span<const double> lengths) {
  const double sum = std::inner_product(lengths.begin(), lengths.end(), effects.log_values.begin(), 0.0);
  return strength_of(effects.effect, sum / std::accumulate(lengths.begin(), lengths.end(), 0.0));
}

std::vector<TreePart> parts_of_tree(const BranchEffects& effects, std::span<const double> lengths, int most) {
  const double total = std::accumulate(lengths.begin(), lengths.end(), 0.0);
  std::map<double, double> share_of_value;
  for (std::size_t node = 1; node < lengths.size(); ++node)
    share_of_value[effects.log_values[node]] += lengths[node] / total;

  std::vector<double> shares(most);
  std::vector<double> log_sums(most);
  int rank = 0;
  double below = 0;
  for (const auto& [log_value, share] : share_of_value) {
    const int by_length = std::clamp(static_cast<int>((below + share / 2) * most), 0, most - 1);
    const int part = std::ssize(share_of_value) <= most ? rank++ : by_length;
    shares[part] += share;
    log_sums[part] += share * log_value;
    below += share;
  }
  std::vector<TreePart> parts;
  for (int part = 0; part < most; ++part) {
    if (shares[part] > 0) parts.push_back({strength_of(effects.effect, log_sums[part] / shares[part]), shares[part]});
  }
  return parts;
}

}  // namespace codonbayes
