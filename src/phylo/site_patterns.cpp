#include "codonbayes/phylo/site_patterns.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <unordered_map>

namespace codonbayes {
namespace {

/// Splits groups of items by a further label, and numbers the groups by their first items, which it returns.
template <typename Label>
std::vector<int> refine(std::vector<int>& groups, const Label& label_of) {
  std::unordered_map<std::uint64_t, int> numbers;
  std::vector<int> firsts;
  for (int item = 0; item < std::ssize(groups); ++item) {
    const auto key = static_cast<std::uint64_t>(groups[item]) << 32 | static_cast<std::uint64_t>(label_of(item));
    const auto [found, is_new] = numbers.try_emplace(key, static_cast<int>(firsts.size()));
    if (is_new) firsts.push_back(item);
    groups[item] = found->second;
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
    }
    rows[node] = static_cast<int>(firsts.size());
  }
  row_below[0] = row_of_site[0];
}

std::vector<double> parsimony_lengths(const Tree& tree, const Alignment& alignment, const GeneticCode& code) {
  const CodonSet any = code.sense_codons();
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
      lengths[node] += differences(above, codons[node]) / static_cast<double>(alignment.sites);
    }
  }
  return lengths;
}

}  // namespace codonbayes
