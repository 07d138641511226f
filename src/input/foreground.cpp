#include <fmt/core.h>

#include <algorithm>

#include "tree_choices.hpp"
#include "tree_matching.hpp"
#include "words.hpp"

namespace codonbayes {
namespace {

const char* option_of(const Foreground& foreground) { return foreground.clade ? "--foreground-clade" : "--foreground"; }

/// Nodes with one child are spliced later, so the branches above them are part of the stem. Empty for the root.
std::vector<int> stem_of(const Tree& tree, std::span<const int> children, std::span<const int> tips) {
  const auto [first, last] = std::ranges::minmax(tips);
  std::vector<int> stem{common_ancestor(tree, first, last)};
  while (stem.back() != 0 && children[tree.nodes[stem.back()].parent] == 1) {
    stem.push_back(tree.nodes[stem.back()].parent);
  }
  return stem.back() == 0 ? std::vector<int>() : stem;
}

}  // namespace

std::vector<int> mark_foregrounds(Tree& tree, std::span<const Foreground> foregrounds, std::vector<Fault>& faults) {
  const std::vector<int> children = tree.child_counts();
  int mark = std::ranges::max_element(tree.nodes, {}, &Node::mark)->mark;
  std::vector<int> classes(foregrounds.size());
  std::vector<int> clade_class(tree.nodes.size());
  for (std::size_t place = 0; place < foregrounds.size(); ++place) {
    const Foreground& foreground = foregrounds[place];
    const Location option{option_of(foreground)};
    if (++mark > static_cast<int>(kMaxMark)) {
      faults.push_back({option, fmt::format("its class would be past the limit of {}", kMaxMark), "use fewer classes"});
      break;
    }
    const std::vector<int> tips = find_tips(tree, foreground.taxa, option_of(foreground), faults);
    if (tips.empty()) continue;
    const std::vector<int> stem = stem_of(tree, children, tips);
    const auto marked = std::ranges::find_if(stem, [&](int node) { return tree.nodes[node].mark != 0; });
    if (stem.empty()) {
      faults.push_back({option,
                        fmt::format("the ancestor of {} is the root, which has no branch", listed(foreground.taxa)),
                        "name the taxa of one clade, and check where the tree is rooted"});
    } else if (marked != stem.end()) {
      faults.push_back(
          {option,
           fmt::format("the branch to {} is in class {} already", listed(foreground.taxa), tree.nodes[*marked].mark),
           "mark each branch once, in the tree or with an option"});
    } else {
      for (const int node : stem) tree.nodes[node].mark = mark;
      if (foreground.clade) clade_class[stem.front()] = mark;
      classes[place] = mark;
    }
  }

  // As with PAML's `$`, a branch's own mark wins, and then the nearest clade's.
  for (int node = 1; node < tree.size(); ++node) {
    if (clade_class[node] == 0) clade_class[node] = clade_class[tree.nodes[node].parent];
    if (tree.nodes[node].mark == 0) tree.nodes[node].mark = clade_class[node];
  }
  return classes;
}

void check_foregrounds_remain(const Tree& pruned, std::span<const Foreground> foregrounds, std::span<const int> classes,
                              std::vector<Fault>& faults) {
  for (std::size_t place = 0; place < foregrounds.size(); ++place) {
    if (classes[place] == 0 || std::ranges::count(pruned.nodes, classes[place], &Node::mark) > 0) continue;
    const Location option{option_of(foregrounds[place])};
    faults.push_back({option,
                      fmt::format("the branch to {} is lost when the tree is pruned to the alignment's taxa",
                                  listed(foregrounds[place].taxa)),
                      "choose a branch that has sequences on both sides"});
  }
}

}  // namespace codonbayes
