#include "codonbayes/phylo/pruning_tree.hpp"

#include <algorithm>
#include <cmath>

namespace codonbayes {
namespace {

int commonest_of(std::span<const int> branch_class) {
  std::vector<int> counts(std::ranges::max(branch_class) + 1);
  for (const int one : branch_class.subspan(1)) ++counts[one];
  return static_cast<int>(std::ranges::max_element(counts) - counts.begin());
}

/// The patterns of a subtree grow about as the square root of its size. One that is not plain is pruned several times.
double cost_of_branch(int nodes_below, int odd_branches) {
  return nodes_below == 1 ? 0 : std::sqrt(nodes_below) * (odd_branches > 0 ? 3 : 1);
}

/// Moving the root down a branch turns only that branch round. The given root counts only if it has three children.
int cheapest_root(const Tree& tree, std::span<const int> branch_class, int commonest, bool keeps_root) {
  const std::vector<int> ends = tree.subtree_ends();
  std::vector<int> odd(tree.size());  // At and below each node.
  for (int node = tree.size() - 1; node > 0; --node)
    odd[tree.nodes[node].parent] += odd[node] += static_cast<int>(branch_class[node] != commonest);
  std::vector<double> costs(tree.size());
  int best = 0;
  for (int node = 1; node < tree.size(); ++node) {
    const int below = ends[node] - node;
    const int odd_above = odd[0] - odd[node] + static_cast<int>(branch_class[node] != commonest);
    costs[node] = costs[tree.nodes[node].parent] - cost_of_branch(below, odd[node]) +
                  cost_of_branch(tree.size() - below, odd_above);
    if (!tree.is_tip(node) && (costs[node] < costs[best] || (best == 0 && !keeps_root))) best = node;
  }
  return best;
}

}  // namespace

PruningTree::PruningTree(const Tree& given, std::span<const int> given_class)
    : commonest_class(commonest_of(given_class)), node_of(given.size()) {
  const std::vector<int> given_ends = given.subtree_ends();
  const int second = given_ends[1];
  const bool has_three = given_ends[second] < given.size();
  const bool can_move = has_three || given_class[1] == given_class[second];
  const int root = can_move ? cheapest_root(given, given_class, commonest_class, has_three) : 0;

  struct Visit {
    int node;
    int from;
    int parent;  ///< In the new tree.
  };
  for (std::vector<Visit> pending{{root, Node::kNone, Node::kNone}}; !pending.empty();) {
    const auto [node, from, parent] = pending.back();
    pending.pop_back();
    const int above = given.nodes[node].parent;
    const int branch = from == Node::kNone ? 0 : from == above ? node : from;
    node_of[branch] = tree.size();
    if (node == 0 && root != 0 && !has_three) {
      pending.push_back({from == 1 ? second : 1, 0, parent});
      continue;
    }
    const auto older = std::ssize(pending);
    for (int child = node + 1; child < given_ends[node]; child = given_ends[child]) {
      if (child != from) pending.push_back({child, node, tree.size()});
    }
    if (above != from && node != 0) pending.push_back({above, node, tree.size()});
    std::reverse(pending.begin() + older, pending.end());
    tree.nodes.push_back({.parent = parent, .taxon = given.nodes[node].taxon});
    branch_class.push_back(given_class[branch]);
  }

  ends = tree.subtree_ends();
  is_plain.assign(tree.size(), true);
  for (int node = tree.size() - 1; node > 0; --node) {
    if (branch_class[node] != commonest_class || !is_plain[node])
      is_plain[node] = is_plain[tree.nodes[node].parent] = false;
  }
  is_plain[0] = false;
}

std::vector<double> PruningTree::lengths(std::span<const double> given) const {
  std::vector<double> own(tree.size());
  for (std::size_t node = 1; node < given.size(); ++node) own[node_of[node]] += given[node];
  return own;
}

}  // namespace codonbayes
