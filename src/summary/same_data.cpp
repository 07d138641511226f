#include "same_data.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <set>

namespace codonbayes {
namespace {

bool same_alignment(const Alignment& first, const Alignment& second, const GeneticCode& code) {
  if (first.sites != second.sites || first.taxa.size() != second.taxa.size()) return false;
  std::map<std::string_view, std::size_t> rows;
  for (std::size_t row = 0; row < second.taxa.size(); ++row) rows[second.taxa[row]] = row;
  for (std::size_t row = 0; row < first.taxa.size(); ++row) {
    const auto other = rows.find(first.taxa[row]);
    if (other == rows.end()) return false;
    for (std::size_t site = 0; site < first.sites; ++site) {
      if (first.codons(first.at(row, site), code) != second.codons(second.at(other->second, site), code)) return false;
    }
  }
  return true;
}

/// For each branch, a hash of how it divides the tips, which is the same from either side.
std::set<std::size_t> splits_of(const Tree& tree) {
  std::vector<std::size_t> below(tree.size());
  for (int node = tree.size() - 1; node > 0; --node) {
    if (tree.is_tip(node)) below[node] = std::hash<std::string>()(tree.nodes[node].name);
    below[tree.nodes[node].parent] += below[node];
  }
  std::set<std::size_t> splits;
  for (int node = 1; node < tree.size(); ++node) splits.insert(std::min(below[node], below[0] - below[node]));
  return splits;
}

}  // namespace

std::string_view difference_between(const Dataset& first, const Dataset& second) {
  if (first.code != second.code) return "genetic code";
  if (!same_alignment(first.alignment, second.alignment, first.code)) return "alignment";
  if (splits_of(first.tree) != splits_of(second.tree)) return "tree topology";
  return {};
}

}  // namespace codonbayes
