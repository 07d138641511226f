#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "tree_choices.hpp"
#include "tree_matching.hpp"
#include "words.hpp"

namespace codonbayes {
namespace {

/// Counts of the tips on one side of a branch.
struct Side {
  int outgroup = 0;
  int others = 0;  ///< Those with a sequence: the rest are pruned, so they can be on either side.
  int tips = 0;
};

std::vector<Side> count_below(const Tree& tree, std::span<const int> outgroup) {
  // If the alignment could not be read, no tip has a taxon.
  const bool matched = std::ranges::any_of(tree.nodes, [](const Node& node) { return node.taxon != Node::kNone; });
  std::vector<Side> below(tree.nodes.size());
  for (int node = 0; node < tree.size(); ++node) {
    if (tree.is_tip(node)) below[node] = {0, !matched || tree.nodes[node].taxon != Node::kNone ? 1 : 0, 1};
  }
  for (const int tip : outgroup) below[tip] = {1, 0, 1};
  for (int node = tree.size() - 1; node > 0; --node) {
    Side& parent = below[tree.nodes[node].parent];
    parent.outgroup += below[node].outgroup;
    parent.others += below[node].others;
    parent.tips += below[node].tips;
  }
  return below;
}

/// How far the branch above `node` is from being the stem: whether it splits the outgroup, and then the other taxa and
/// all the tips on the outgroup's side.
std::tuple<bool, int, int> misfit(std::span<const Side> below, int node) {
  const Side& all = below[0];
  const Side& side = below[node];
  if (side.outgroup == 0) return {false, all.others - side.others, all.tips - side.tips};
  return {side.outgroup < all.outgroup, side.others, side.tips};
}

std::vector<std::string> others_with_outgroup(const Tree& tree, std::span<const Side> below, int stem) {
  const int end = tree.subtree_ends()[stem];
  std::vector<std::string> names;
  for (int node = 0; node < tree.size(); ++node) {
    const bool same_side = (node >= stem && node < end) == (below[stem].outgroup > 0);
    if (same_side && tree.is_tip(node) && below[node].others > 0) names.push_back(tree.nodes[node].name);
  }
  return names;
}

/// The stem's subtree comes first. Then each node on the path up to `top` hangs from the one before, with its other
/// children, so the order is still a preorder.
WrittenTree rerooted(const WrittenTree& written, int top, int stem) {
  const std::vector<Node>& old = written.tree.nodes;
  const std::vector<int> ends = written.tree.subtree_ends();
  WrittenTree result{{{Node{}}}, {written.places[stem]}, written.named_marks};
  std::vector<Node>& nodes = result.tree.nodes;
  std::vector<int> moved(old.size());
  const auto add = [&](int node, int parent, int branch) {
    moved[node] = result.tree.size();
    nodes.push_back({parent, old[node].name, old[branch].length, old[branch].mark, old[node].taxon});
    if (branch == stem && nodes.back().length) *nodes.back().length /= 2;
    result.places.push_back(written.places[node]);
  };
  const auto copy = [&](int first, int end) {
    for (int node = first; node < end; ++node) add(node, moved[old[node].parent], node);
  };

  add(stem, 0, stem);
  copy(stem + 1, ends[stem]);
  for (int child = stem; child != top; child = old[child].parent) {
    const int node = old[child].parent;
    add(node, child == stem ? 0 : moved[child], child);
    copy(node + 1, child);
    copy(ends[child], ends[node]);
  }
  // No calibration may take the former root for the root, or name a node that is about to vanish.
  std::string& former_root = nodes[moved[top]].name;
  if (to_lower(former_root) == "root" || written.tree.child_counts()[top] == 2) former_root.clear();
  return result;
}

}  // namespace

std::vector<int> find_tips(const Tree& tree, std::span<const std::string> names, const char* option,
                           std::vector<Fault>& faults) {
  NameIndex index;
  for (int node = 0; node < tree.size(); ++node) {
    if (tree.is_tip(node)) index.emplace(tree.nodes[node].name, node);
  }
  std::vector<int> tips;
  for (const std::string& given : names) {
    const std::string name = canonical_name(given);
    if (const auto found = index.find(name); found != index.end()) {
      tips.push_back(found->second);
    } else if (faults.size() < kMaxFaultsShown) {
      const Location where{option};
      faults.push_back({where,
                        fmt::format("{} is not a tip of the tree{}", shown(name), suggestion(name, tip_names(tree))),
                        "spell the names as the tree does, with commas between them"});
    }
  }
  return tips.size() == names.size() ? tips : std::vector<int>();
}

void root_on_outgroup(WrittenTree& written, std::span<const std::string> outgroup, Notices& notices,
                      std::vector<Fault>& faults) {
  if (outgroup.empty()) return;
  const Location option{"--outgroup"};
  const Tree& tree = written.tree;
  const std::vector<int> tips = find_tips(tree, outgroup, "--outgroup", faults);
  if (tips.empty()) return;
  const std::vector<Side> below = count_below(tree, tips);
  if (below[0].others == 0) {
    faults.push_back({option, "the outgroup leaves no taxon for the ingroup", "name the taxa on one side of the root"});
    return;
  }

  const auto is_stem = [&](int node) {
    const auto [splits, others, size] = misfit(below, node);
    return !splits && others == 0;
  };
  const int top = first_split(tree);
  if (tree.child_counts()[top] == 2 && is_stem(top + 1)) return;
  int stem = top + 1;
  for (int node = stem; node < tree.size(); ++node) {
    if (misfit(below, node) < misfit(below, stem)) stem = node;
  }
  if (!is_stem(stem)) {
    faults.push_back({option,
                      fmt::format("no branch has just {} on one side; the nearest also has {}", listed(outgroup),
                                  listed(others_with_outgroup(tree, below, stem))),
                      "name all the taxa on one side of the root"});
    return;
  }
  written = rerooted(written, top, stem);
  notices.push_back(fmt::format("Rooted the tree in the middle of the branch to {}.", listed(outgroup)));
}

}  // namespace codonbayes
