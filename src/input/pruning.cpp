#include <fmt/core.h>

#include <algorithm>

#include "tree_matching.hpp"
#include "words.hpp"

namespace codonbayes {
namespace {

/// Merging two marked branches keeps the mark, which two different marks do not allow.
void merge_marks(Source& source, std::string_view place, Node& lower, const Node& upper, std::size_t& widened) {
  if (lower.mark == upper.mark) return;
  if (lower.mark != 0 && upper.mark != 0) {
    source.fault(place,
                 fmt::format("the branch to {} and the one above it become one branch, but have the marks {} and {}",
                             shown(lower.name), lower.mark, upper.mark),
                 "prune the tree to the alignment's taxa, and mark it then");
  }
  lower.mark = std::max(lower.mark, upper.mark);
  ++widened;
}

Tree splice(Source& source, const WrittenTree& written, Notices& notices) {
  std::vector<Node> nodes = written.tree.nodes;
  const int size = written.tree.size();
  std::vector<int> kept_children(size);
  const auto is_kept = [&](int node) { return nodes[node].taxon != Node::kNone || kept_children[node] > 0; };
  for (int node = size - 1; node > 0; --node) kept_children[nodes[node].parent] += is_kept(node) ? 1 : 0;

  Tree tree;
  std::vector<int> new_index(size, Node::kNone);  // For a spliced node, that of the nearest node above it.
  std::size_t lost_marks = 0;
  std::size_t widened_marks = 0;
  for (int node = 0; node < size; ++node) {
    Node& current = nodes[node];
    const int old_parent = current.parent;
    current.parent = node == 0 ? Node::kNone : new_index[old_parent];
    if (!is_kept(node) || current.parent == Node::kNone) {
      if (node > 0 && current.mark != 0) ++lost_marks;
      current.mark = 0;
      current.length.reset();
    } else if (kept_children[old_parent] == 1) {
      const Node& upper = nodes[old_parent];
      if (upper.length) current.length = current.length.value_or(0) + *upper.length;
      merge_marks(source, written.places[node], current, upper, widened_marks);
    }
    if (!is_kept(node)) continue;
    new_index[node] = kept_children[node] == 1 ? current.parent : tree.size();
    if (kept_children[node] != 1) tree.nodes.push_back(current);
  }
  if (lost_marks > 0)
    notices.push_back(fmt::format("Pruning removed {}.", counted(lost_marks, "marked branch", "marked branches")));
  if (widened_marks > 0) {
    notices.push_back(fmt::format("A marked branch and an unmarked one became one marked branch, in {}.",
                                  counted(widened_marks, "place")));
  }
  return tree;
}

void settle_lengths(Source& source, Tree& tree, Notices& notices) {
  const auto lacking = std::ranges::count_if(tree.nodes, [](const Node& node) { return !node.length; }) - 1;
  if (lacking > 0 && lacking < tree.size() - 1) {
    notices.push_back(fmt::format("The tree gives no length for {}, so none of its lengths is used.",
                                  counted(lacking, "branch", "branches")));
  }
  std::size_t raised = 0;
  for (Node& node : tree.nodes) {
    if (lacking > 0) node.length.reset();
    if (!node.length) continue;
    if (*node.length > kMaxBranchLength) {
      source.fault({},
                   fmt::format("the branch to {} is longer than the limit of {:g}", shown(node.name), kMaxBranchLength),
                   "give the lengths in a larger unit");
    }
    if (*node.length < kBranchLengthFloor) ++raised;
    node.length = std::max(*node.length, kBranchLengthFloor);
  }
  if (raised > 0)
    notices.push_back(
        fmt::format("Raised {} to the floor of {:g}.", counted(raised, "branch length"), kBranchLengthFloor));
}

/// Pruning an unrooted tree can leave two branches at its top, which would pass for a root that nobody chose.
void keep_unrooted(Tree& tree, const Tree& whole) {
  if (whole.child_counts()[first_split(whole)] <= 2 || tree.nodes[1].mark != tree.nodes[tree.subtree_ends()[1]].mark)
    return;
  const std::string root_name = tree.nodes[0].name;
  tree = merge_root_branches(tree);
  tree.nodes[0].name = root_name;
}

}  // namespace

Tree prune(Source& source, const WrittenTree& written, Notices& notices) {
  Tree tree = splice(source, written, notices);
  keep_unrooted(tree, written.tree);
  settle_lengths(source, tree, notices);
  if (written.named_marks.size() > 1) {
    std::vector<std::string> classes;
    for (const auto& [word, mark] : written.named_marks) classes.push_back(fmt::format("{{{}}} is #{}", word, mark));
    notices.push_back(fmt::format("Of the tree's marks, {}.", listed(classes)));
  }
  return tree;
}

}  // namespace codonbayes
