#include "codonbayes/phylo/site_trees.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

namespace codonbayes {

SiteTrees::SiteTrees(const Tree& tree, const Alignment& alignment, const GeneticCode& code)
    : end_(tree.subtree_ends()),
      tips_below_(tree.size()),
      has_data_(tree.size()),
      symbols_(alignment.sites * tree.nodes.size(), kMissing),
      observed_(alignment.sites) {
  for (const Node& node : tree.nodes) parent_.push_back(node.parent);
  for (int node = nodes() - 1; node > 0; --node) {
    if (tree.is_tip(node)) tips_below_[node] = 1;
    tips_below_[parent_[node]] += tips_below_[node];
  }
  for (std::size_t symbol = 0; symbol <= kMissing + alignment.ambiguities.size(); ++symbol) {
    codons_.push_back(alignment.codons(static_cast<Symbol>(symbol), code));
  }

  for (std::size_t site = 0; site < alignment.sites; ++site) {
    Symbol* const symbols = &symbols_[site * tree.nodes.size()];
    std::array<int, kCodons> tips{};
    for (int node = nodes() - 1; node > 0; --node) {
      if (tree.is_tip(node)) symbols[node] = alignment.at(tree.nodes[node].taxon, site);
      if (symbols[node] < kCodons) ++tips[symbols[node]];
      if (symbols[node] == kMissing) continue;
      symbols[parent_[node]] = kInner;
      has_data_[node] = 1;
    }
    for (int codon = 0; codon < kCodons; ++codon) {
      if (tips[codon] > 0) observed_[site].push_back({codon, tips[codon]});
    }
  }
  count_lone_children();
  rank_sites();
}

void SiteTrees::count_lone_children() {
  share_alone_.assign(nodes(), 0);
  std::vector<int> sites_with_data(nodes());
  for (int site = 0; site < sites(); ++site) {
    for (int node = 0; node < nodes(); ++node) {
      if (symbols(site)[node] != kInner) continue;
      ++sites_with_data[node];
      ++share_alone_[only_child_with_data(site, node)];
    }
  }
  for (int node = 1; node < nodes(); ++node) share_alone_[node] /= std::max(1, sites_with_data[parent_[node]]);
}

// By their commonest codon, and then by how many tips have it.
void SiteTrees::rank_sites() {
  std::vector<std::pair<int, int>> keys(sites());
  for (int site = 0; site < sites(); ++site) {
    const auto commonest = std::ranges::max_element(observed_[site], {}, &CodonCount::tips);
    if (commonest != observed_[site].end()) keys[site] = {commonest->codon, commonest->tips};
  }
  std::vector<int> order(sites());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int site) { return keys[site]; });
  ranks_.resize(sites());
  for (int rank = 0; rank < sites(); ++rank) ranks_[order[rank]] = rank;
}

std::vector<double> SiteTrees::lengths_with_data(std::span<const double> lengths) const {
  std::vector<double> kept(nodes());
  for (int node = 1; node < nodes(); ++node) kept[node] = has_data(node) ? lengths[node] : 1e-200;
  return kept;
}

}  // namespace codonbayes
