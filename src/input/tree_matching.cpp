#include "tree_matching.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "words.hpp"

namespace codonbayes {
namespace {

std::vector<int> tips_of(const Tree& tree) {
  std::vector<int> tips;
  for (int node = 0; node < tree.size(); ++node) {
    if (tree.is_tip(node)) tips.push_back(node);
  }
  return tips;
}

/// Such as `98`, `0.95` or `94.6/98`.
bool is_support(std::string_view label) {
  return parse_real(label) || label.find_first_not_of("0123456789./%*-") == std::string_view::npos;
}

/// Numbers are positions only if none of them is a sequence's name.
void match_positions(Source& source, WrittenTree& written, std::span<const std::string> taxa, std::vector<bool>& found,
                     Notices& notices) {
  const std::vector<int> tips = tips_of(written.tree);
  std::vector<int> numbered;
  for (const int tip : tips) {
    if (!parse_count(written.tree.nodes[tip].name)) continue;
    if (written.tree.nodes[tip].taxon != Node::kNone) return;
    numbered.push_back(tip);
  }
  bool used = false;
  for (const int tip : numbered) {
    Node& node = written.tree.nodes[tip];
    const std::size_t position = parse_count(node.name).value_or(0);
    if (position >= 1 && position <= taxa.size() && !found[position - 1]) {
      node.taxon = static_cast<int>(position - 1);
      node.name = taxa[position - 1];
      found[position - 1] = used = true;
    } else if (numbered.size() == tips.size()) {
      source.fault(
          written.places[tip],
          fmt::format("tip {} is neither the name nor the position of one of the {} sequences", node.name, taxa.size()),
          "number the tips from 1 in the alignment's order, or name them");
    }
  }
  if (used) notices.emplace_back("The tree's numbered tips are read as positions in the alignment, counted from 1.");
}

}  // namespace

std::vector<std::string> tip_names(const Tree& tree) {
  std::vector<std::string> names;
  for (const int tip : tips_of(tree)) names.push_back(tree.nodes[tip].name);
  return names;
}

void check_tips(Source& source, const WrittenTree& written) {
  const std::vector<int> tips = tips_of(written.tree);
  if (tips.size() < 2) source.fail({}, "the tree has only one tip", "give a tree of at least two");
  std::unordered_set<std::string_view> names;
  for (const int tip : tips) {
    const std::string& name = written.tree.nodes[tip].name;
    if (name.empty()) {
      source.fault(written.places[tip], "this tip has no name", "name it, or remove the spare comma");
    } else if (!names.insert(name).second) {
      source.fault(written.places[tip], "duplicate tip " + shown(name), "keep one tip for each sequence");
    }
  }
}

void match_tips(Source& source, WrittenTree& written, std::span<const std::string> taxa, Notices& notices) {
  const NameIndex index = index_names(taxa);
  const std::vector<int> tips = tips_of(written.tree);
  std::vector<bool> found(taxa.size());
  for (const int tip : tips) {
    Node& node = written.tree.nodes[tip];
    const auto taxon = index.find(node.name);
    if (taxon == index.end()) continue;
    node.taxon = taxon->second;
    found[node.taxon] = true;
  }
  match_positions(source, written, taxa, found, notices);

  std::vector<std::string> spare;
  for (const int tip : tips) {
    if (written.tree.nodes[tip].taxon == Node::kNone) spare.push_back(written.tree.nodes[tip].name);
  }
  for (const std::string& taxon : taxa) {
    if (found[index.at(taxon)] || taxon.empty()) continue;
    source.fault(
        {}, fmt::format("the sequence {} has no tip in the tree{}", shown(taxon), suggestion(source, taxon, spare)),
        "spell the name alike in both files, add the tip, or remove the sequence");
  }
  if (!spare.empty()) {
    notices.push_back(
        fmt::format("Pruned {} that the alignment lacks: {}.", counted(spare.size(), "tip"), listed(spare)));
  }
}

int first_split(const Tree& tree) {
  const std::vector<int> children = tree.child_counts();
  return static_cast<int>(std::ranges::find_if(children, [](int count) { return count != 1; }) - children.begin());
}

void name_inner_nodes(Tree& tree) {
  NameIndex uses;
  for (const Node& node : tree.nodes) ++uses[node.name];
  const int root = first_split(tree);
  int number = 0;
  for (int visited = 0; visited < tree.size(); ++visited) {
    const int node = (root + visited) % tree.size();  // Spare parentheses come last, and change no other name.
    std::string& name = tree.nodes[node].name;
    if (tree.is_tip(node) || (!is_support(name) && uses[name] == 1)) continue;
    name = node == root ? "Root" : fmt::format("N{}", ++number);
    while (uses.contains(name)) name = fmt::format("N{}", ++number);
  }
}

}  // namespace codonbayes
