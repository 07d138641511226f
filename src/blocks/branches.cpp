#include "codonbayes/blocks/branches.hpp"

#include <fmt/core.h>

#include <numeric>

#include "codonbayes/core/error.hpp"

namespace codonbayes {

void declare_branches(Declarations& declared, const Tree& tree, std::span<const double> lengths) {
  std::vector<std::string> labels;
  for (int node = 1; node < tree.size(); ++node) labels.push_back(tree.nodes[node].name);
  declared.dimension("branch", std::move(labels));
  declared.tree(to_newick(tree));
  declared.derived_scalar(
      {"tree_length", "sum of the branch lengths", std::string(kLengthUnit), {}, Monitor::kHeadline},
      [lengths] { return std::accumulate(lengths.begin(), lengths.end(), 0.0); });
}

std::vector<double> given_lengths(const Tree& tree) {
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
                     "give lengths in mutations per nucleotide, not in years");
  }
  return lengths;
}

}  // namespace codonbayes
