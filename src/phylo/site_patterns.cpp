#include "codonbayes/phylo/site_patterns.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>

namespace codonbayes {
namespace {

/// Splits groups of items by a further label, and numbers the groups by their first items, which it returns.
template <typename Label>
std::vector<int> refine(std::vector<int>& groups, const Label& label_of) {
  // Open addressing: std::unordered_map would take longer than a whole fit of nucleotides.
  const std::size_t mask = std::bit_ceil(2 * groups.size()) - 1;
  std::vector<int> slots(mask + 1, -1);
  std::vector<std::uint64_t> keys;
  std::vector<int> firsts;
  for (int item = 0; item < std::ssize(groups); ++item) {
    const auto key = static_cast<std::uint64_t>(groups[item]) << 32 | static_cast<std::uint64_t>(label_of(item));
    std::size_t slot = key * 0x9E3779B97F4A7C15U >> 32 & mask;
    while (slots[slot] >= 0 && keys[slots[slot]] != key) slot = (slot + 1) & mask;
    if (slots[slot] < 0) {
      slots[slot] = static_cast<int>(keys.size());
      keys.push_back(key);
      firsts.push_back(item);
    }
    groups[item] = slots[slot];
  }
  return firsts;
}

int differences(int first, int second) {
  return std::popcount(static_cast<unsigned>((first ^ second) | (first ^ second) >> 1) & 0b10101U);
}

int nearest_codon(CodonSet codons, int target) {
  int nearest = std::countr_zero(codons);
  for (; codons != 0; codons &= codons - 1) {
    const int codon = std::countr_zero(codons);
    if (differences(codon, target) < differences(nearest, target)) nearest = codon;
  }
  return nearest;
}

}  // namespace

SitePatterns::SitePatterns(const Alignment& alignment) : of_site(alignment.sites) {
  for (std::size_t taxon = 0; taxon < alignment.taxa.size(); ++taxon) {
    first_site = refine(of_site, [&](int site) { return alignment.at(taxon, site); });
  }
  counts.resize(first_site.size());
  for (const int pattern : of_site) ++counts[pattern];
}

SubtreePatterns::SubtreePatterns(const Tree& tree, const Alignment& alignment, std::span<const int> sites)
    : rows(tree.size()), row_below(tree.size()), tip_symbol(tree.size()) {
  const std::vector<int> ends = tree.subtree_ends();
  std::vector<std::vector<int>> row_of_site(tree.size());
  for (int node = tree.size() - 1; node >= 0; --node) {
    row_of_site[node].resize(sites.size());
    std::vector<int> firsts;
    if (tree.is_tip(node)) {
      const auto symbol = [&](int item) { return alignment.at(tree.nodes[node].taxon, sites[item]); };
      firsts = refine(row_of_site[node], symbol);
      for (const int item : firsts) tip_symbol[node].push_back(symbol(item));
    }
    for (int child = node + 1; child < ends[node]; child = ends[child]) {
      firsts = refine(row_of_site[node], [&](int item) { return row_of_site[child][item]; });
    }
    for (int child = node + 1; child < ends[node]; child = ends[child]) {
      for (const int item : firsts) row_below[child].push_back(row_of_site[child][item]);
      row_of_site[child] = std::vector<int>();
    }
    rows[node] = static_cast<int>(firsts.size());
  }
  row_below[0] = row_of_site[0];
}

std::vector<double> parsimony_lengths(const Tree& tree, const Alignment& alignment, const GeneticCode& code) {
  const CodonSet any = alignment.codons(kMissing, code);
  const int most_changes = alignment.alphabet == Alphabet::kCodon ? 3 : 1;
  std::vector<double> lengths(tree.size());
  std::vector<CodonSet> sets(tree.size());
  std::vector<int> codons(tree.size());
  for (std::size_t site = 0; site < alignment.sites; ++site) {
    std::ranges::fill(sets, any);
    for (int node = tree.size() - 1; node > 0; --node) {
      if (tree.is_tip(node) && alignment.at(tree.nodes[node].taxon, site) != kMissing) {
        sets[node] = alignment.codons(alignment.at(tree.nodes[node].taxon, site), code);
      }
      CodonSet& above = sets[tree.nodes[node].parent];
      above = (above & sets[node]) != 0 ? above & sets[node] : above | sets[node];
    }
    codons[0] = std::countr_zero(sets[0]);
    for (int node = 1; node < tree.size(); ++node) {
      const int above = codons[tree.nodes[node].parent];
      codons[node] = (sets[node] >> above & 1) != 0 ? above : nearest_codon(sets[node], above);
      lengths[node] += std::min(most_changes, differences(above, codons[node])) / static_cast<double>(alignment.sites);
    }
  }
  return lengths;
}

}  // namespace codonbayes
