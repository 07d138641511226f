#include "codonbayes/data/complete_sites.hpp"

#include <algorithm>
#include <vector>

namespace codonbayes {

std::size_t mask_incomplete_sites(Alignment& alignment) {
  std::vector<bool> incomplete(alignment.sites);
  for (std::size_t taxon = 0; taxon < alignment.taxa.size(); ++taxon) {
    for (std::size_t site = 0; site < alignment.sites; ++site) {
      if (alignment.at(taxon, site) >= kMissing) incomplete[site] = true;
    }
  }
  const auto unknown_before = std::ssize(alignment.unknown);
  for (std::size_t taxon = 0; taxon < alignment.taxa.size(); ++taxon) {
    for (std::size_t site = 0; site < alignment.sites; ++site) {
      if (!incomplete[site] || alignment.at(taxon, site) == kMissing) continue;
      alignment.at(taxon, site) = kMissing;
      alignment.unknown.emplace_back(taxon, site);
    }
  }
  std::inplace_merge(alignment.unknown.begin(), alignment.unknown.begin() + unknown_before, alignment.unknown.end());
  alignment.ambiguities.clear();
  return std::ranges::count(incomplete, true);
}

std::vector<std::size_t> sites_with_data(const Alignment& alignment) {
  std::vector<std::size_t> sites;
  for (std::size_t site = 0; site < alignment.sites; ++site) {
    std::size_t taxon = 0;
    while (taxon < alignment.taxa.size() && alignment.at(taxon, site) == kMissing) ++taxon;
    if (taxon < alignment.taxa.size()) sites.push_back(site);
  }
  return sites;
}

}  // namespace codonbayes
