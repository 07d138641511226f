#include "codonbayes/blocks/branches.hpp"

#include <fmt/core.h>

#include <numeric>
#include <unordered_map>

#include "codonbayes/core/error.hpp"

namespace codonbayes {

void declare_branches(Declarations& declared, const Tree& tree, std::span<const double> lengths,
                      std::string_view unit) {
  std::vector<std::string> labels;
  for (int node = 1; node < tree.size(); ++node) labels.push_back(tree.nodes[node].name);
  declared.dimension("branch", std::move(labels));
  declared.tree(to_newick(tree));
  declared.derived_scalar({"tree_length", "sum of the branch lengths", std::string(unit), {}, Monitor::kHeadline},
                          [lengths] { return std::accumulate(lengths.begin(), lengths.end(), 0.0); });
}

std::vector<double> given_lengths(const Tree& tree, std::string_view unit) {
  // Time and memory grow with the number of mutations on a branch. All signal is gone long before this.
  constexpr double kLongestBranch = 1000;
  if (!tree.has_lengths()) {
    throw InputError({"tree"}, "the tree has no branch lengths", "give a tree with a length on every branch");
  }
  std::vector<double> lengths(tree.size());
  for (int node = 1; node < tree.size(); ++node) {
    lengths[node] = tree.nodes[node].length.value_or(0);
    if (lengths[node] <= kLongestBranch) continue;
    throw InputError({"tree"},
                     fmt::format("the branch to '{}' has length {}, and the limit is {}", tree.nodes[node].name,
                                 lengths[node], kLongestBranch),
                     fmt::format("give lengths in {}, not in years", unit));
  }
  return lengths;
}

std::vector<int> match_branches(const Tree& given, const Tree& merged) {
  std::unordered_map<std::string_view, int> by_name;
  for (int node = 1; node < merged.size(); ++node) by_name[merged.nodes[node].name] = node;
  std::vector<int> matches(given.size());
  for (int node = 1; node < given.size(); ++node) matches[node] = by_name[given.nodes[node].name];
  // The child of the root that has become the root lies on the branch of the other child.
  const int second_child = given.subtree_ends()[1];
  matches[1] = matches[1] == 0 ? matches[second_child] : matches[1];
  matches[second_child] = matches[second_child] == 0 ? matches[1] : matches[second_child];
  return matches;
}

}  // namespace codonbayes
