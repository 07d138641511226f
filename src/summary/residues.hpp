#pragma once

#include <array>
#include <cstddef>

#include "codonbayes/data/dataset.hpp"

namespace codonbayes {

/// Among a site's unambiguous codons.
[[nodiscard]] inline std::array<double, kAminoAcids> amino_acid_counts(const Dataset& data, std::size_t site) {
  std::array<double, kAminoAcids> counts{};
  for (std::size_t taxon = 0; taxon < data.alignment.taxa.size(); ++taxon) {
    if (const Symbol codon = data.alignment.at(taxon, site); codon < kMissing) ++counts[data.code.amino_acid(codon)];
  }
  return counts;
}

}  // namespace codonbayes
