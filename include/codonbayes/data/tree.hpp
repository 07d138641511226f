#pragma once

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace codonbayes {

/// A node, and the branch above it.
struct Node {
  static constexpr int kNone = -1;

  int parent = kNone;
  std::string name = {};
  std::optional<double> length = {};
  int mark = 0;       ///< The branch's class; 0 is the background.
  int taxon = kNone;  ///< A tip's row of the alignment.

  bool operator==(const Node&) const = default;
};

/// Nodes in preorder: the root is node 0, and each subtree is a contiguous range that starts with its top node.
/// Trees can be 100,000 nodes deep, so nothing recurses on them.
struct Tree {
  std::vector<Node> nodes;

  [[nodiscard]] int size() const { return static_cast<int>(nodes.size()); }
  [[nodiscard]] bool is_tip(int node) const { return node + 1 == size() || nodes[node + 1].parent != node; }
  /// For each node, one past the last node of its subtree.
  [[nodiscard]] std::vector<int> subtree_ends() const;
  [[nodiscard]] std::vector<int> child_counts() const;
  /// Whether every node but the root has a length.
  [[nodiscard]] bool has_lengths() const;
  bool operator==(const Tree&) const = default;
};

/// For each node, two tips whose last common ancestor it is: its first and its last. A tip gets itself twice.
[[nodiscard]] std::vector<std::pair<int, int>> spanning_tips(const Tree& tree);

/// The last one, which is either node itself if it is above the other.
[[nodiscard]] int common_ancestor(const Tree& tree, int first, int second);

/// Makes one branch of the two at a bifurcating root, by moving the root to its first inner child. The lengths add up,
/// and the other child names the branch. A tree of two tips, or with any other root, comes back as it is.
/// The merged branch takes the higher of the two marks, so a model that reads marks compares them first.
[[nodiscard]] Tree merge_root_branches(const Tree& tree);

/// Newick text with names quoted where needed, and with lengths (which read back exactly) and marks where present.
[[nodiscard]] std::string to_newick(const Tree& tree);

/// Newick text for a NEXUS file, without marks. `annotations` has a text for each node, such as `rate=0.5,range={0,1}`,
/// which is written as `[&...]` after the node's name unless it is empty.
[[nodiscard]] std::string to_annotated_newick(const Tree& tree, std::span<const std::string> annotations);

}  // namespace codonbayes
