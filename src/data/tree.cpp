#include "codonbayes/data/tree.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "codonbayes/data/labelled_newick.hpp"
#include "codonbayes/data/text.hpp"

namespace codonbayes {
namespace {

/// `decoration(node)` goes between a node's name and its length.
std::string write_newick(const Tree& tree, const auto& decoration) {
  return to_labelled_newick(tree, [&](int node) {
    const Node& written = tree.nodes[node];
    return newick_name(written.name) + decoration(node) + (written.length ? fmt::format(":{}", *written.length) : "");
  });
}

}  // namespace

std::string to_labelled_newick(const Tree& tree, const std::function<std::string(int node)>& label) {
  std::string text;
  for (int node = 0; node < tree.size(); ++node) {
    if (!tree.is_tip(node)) {
      text += '(';
      continue;
    }
    text += label(node);
    const int stays_open = node + 1 < tree.size() ? tree.nodes[node + 1].parent : Node::kNone;
    for (int open = tree.nodes[node].parent; open != stays_open; open = tree.nodes[open].parent) {
      text += ')';
      text += label(open);
    }
    if (stays_open != Node::kNone) text += ',';
  }
  return text + ';';
}

std::vector<int> Tree::subtree_ends() const {
  std::vector<int> ends(nodes.size());
  for (int node = size() - 1; node >= 0; --node) {
    ends[node] = std::max(ends[node], node + 1);
    if (node > 0) ends[nodes[node].parent] = std::max(ends[nodes[node].parent], ends[node]);
  }
  return ends;
}

std::vector<int> Tree::child_counts() const {
  std::vector<int> counts(nodes.size());
  for (int node = 1; node < size(); ++node) ++counts[nodes[node].parent];
  return counts;
}

bool Tree::has_lengths() const {
  return size() > 1 &&
         std::all_of(nodes.begin() + 1, nodes.end(), [](const Node& node) { return node.length.has_value(); });
}

std::vector<std::pair<int, int>> spanning_tips(const Tree& tree) {
  const std::vector<int> ends = tree.subtree_ends();
  std::vector<std::pair<int, int>> tips(tree.nodes.size());
  for (int node = tree.size() - 1; node >= 0; --node) {
    tips[node] = {tree.is_tip(node) ? node : tips[node + 1].first, ends[node] - 1};
  }
  return tips;
}

int common_ancestor(const Tree& tree, int first, int second) {
  int ancestor = std::max(first, second);
  // In preorder, the first ancestor of the later node that is not after the earlier one is above both.
  while (ancestor > std::min(first, second)) ancestor = tree.nodes[ancestor].parent;
  return ancestor;
}

Tree merge_root_branches(const Tree& tree) {
  if (tree.size() <= 3 || tree.child_counts()[0] != 2) return tree;
  const int second = tree.subtree_ends()[1];
  const bool first_is_inner = !tree.is_tip(1);
  const int new_root = first_is_inner ? 1 : second;
  const int other = first_is_inner ? second : 1;

  // Dropping the new root's old place keeps the preorder, and the order of the tips.
  const auto moved = [&](int node) { return node == new_root ? 0 : node - static_cast<int>(node > new_root); };
  Tree merged = tree;
  Node& top = merged.nodes[new_root];
  Node& branch = merged.nodes[other];
  if (branch.length && top.length) *branch.length += *top.length;
  branch.mark = std::max(branch.mark, top.mark);
  merged.nodes[0] = {.name = top.name};
  merged.nodes.erase(merged.nodes.begin() + new_root);
  for (int node = 1; node < merged.size(); ++node) merged.nodes[node].parent = moved(merged.nodes[node].parent);
  return merged;
}

std::string to_newick(const Tree& tree) {
  return write_newick(tree, [&](int node) {
    return tree.nodes[node].mark == 0 ? std::string() : fmt::format("#{}", tree.nodes[node].mark);
  });
}

std::string to_annotated_newick(const Tree& tree, std::span<const std::string> annotations) {
  return write_newick(tree, [&](int node) {
    return annotations[node].empty() ? std::string() : fmt::format("[&{}]", annotations[node]);
  });
}

}  // namespace codonbayes
