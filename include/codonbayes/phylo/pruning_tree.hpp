#pragma once

#include <span>
#include <vector>

#include "codonbayes/data/tree.hpp"

namespace codonbayes {

/// A tree with its root where pruning is cheapest, which changes no likelihood of a reversible process. Small subtrees
/// have few patterns, and classes of sites can share the subtrees that are plain.
struct PruningTree {
  PruningTree(const Tree& given, std::span<const int> given_class);

  /// From those of the given tree.
  [[nodiscard]] std::vector<double> lengths(std::span<const double> given) const;

  Tree tree;
  std::vector<int> ends;  ///< Of the subtrees.
  std::vector<int> branch_class;
  int commonest_class;
  std::vector<bool> is_plain;  ///< By node: whether its branch and all below are of the commonest class.
  /// By node of the given tree: the node that has its branch. Two branches at the given root become one.
  std::vector<int> node_of;
};

}  // namespace codonbayes
