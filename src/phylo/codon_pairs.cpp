#include "codon_pairs.hpp"

#include <algorithm>
#include <cstdint>

namespace codonbayes {

CodonPairs::CodonPairs(const Alignment& alignment, std::size_t first, std::size_t second) {
  std::array<std::uint16_t, std::size_t{kCodons} * kCodons> cell_number{};  // From 1.
  cells.reserve(std::min(alignment.sites, cell_number.size()));
  for (std::size_t site = 0; site < alignment.sites; ++site) {
    const int one = alignment.at(first, site);
    const int other = alignment.at(second, site);
    if ((one | other) >= kCodons) continue;
    std::uint16_t& number = cell_number[one * kCodons + other];
    if (number == 0) {
      cells.push_back({one, other, 0});
      number = static_cast<std::uint16_t>(cells.size());
    }
    ++cells[number - 1].count;
  }
  for (const Cell& cell : cells) {
    usage[0][cell.first] += cell.count;
    usage[1][cell.second] += cell.count;
    codons += cell.count;
  }
}

CodonVector<double> CodonPairs::frequencies(PairFrequencies kind, const GeneticCode& code) const {
  CodonVector<double> observed{};
  PositionFrequencies positions{};
  for (int codon = 0; codon < kCodons; ++codon) {
    observed[codon] = (usage[0][codon] + usage[1][codon]) / (2 * codons);
    for (int position = 0; position < 3; ++position)
      positions[kind == PairFrequencies::kF1x4 ? 0 : position][codon >> (4 - 2 * position) & 3] += observed[codon];
  }
  if (kind == PairFrequencies::kF61) return observed;
  if (kind == PairFrequencies::kEqual) positions[0].fill(1);
  if (kind != PairFrequencies::kF3x4) positions[1] = positions[2] = positions[0];
  return codon_frequencies(positions, code);
}

}  // namespace codonbayes
