#include "codonbayes/data/reference.hpp"

#include <algorithm>
#include <bit>

#include "codonbayes/data/alphabet.hpp"

namespace codonbayes {
namespace {

char letter_of(CodonSet codons, const GeneticCode& code) {
  const int amino_acid = code.amino_acid(std::countr_zero(codons));
  for (int codon = 0; codon < kCodons; ++codon) {
    if ((codons >> codon & 1) != 0 && code.amino_acid(codon) != amino_acid) return 'X';
  }
  return kAminoAcidLetters[amino_acid];
}

}  // namespace

Reference reference_of(const Alignment& alignment, const GeneticCode& code, std::size_t taxon) {
  Reference reference(alignment.sites);
  std::size_t position = 0;
  for (std::size_t site = 0; site < alignment.sites; ++site) {
    const Symbol symbol = alignment.at(taxon, site);
    if (symbol == kMissing && !std::ranges::binary_search(alignment.unknown, std::pair(taxon, site))) continue;
    const CodonSet states = alignment.codons(symbol, code);
    reference[site] = {++position, alignment.alphabet == Alphabet::kCodon
                                       ? letter_of(states, code)
                                       : letters_of(states, alignment.alphabet).front()};
  }
  return reference;
}

std::string reference_cells(const std::optional<Residue>& residue) {
  return residue ? '\t' + std::to_string(residue->position) + '\t' + residue->letter : "\t\t";
}

}  // namespace codonbayes
