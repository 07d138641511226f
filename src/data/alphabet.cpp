#include "codonbayes/data/alphabet.hpp"

#include <algorithm>
#include <bit>

namespace codonbayes {
namespace {

std::string codon_cover(CodonSet codons) {
  std::string letters;
  for (const int shift : {4, 2, 0}) {
    unsigned nucleotides = 0;
    for (int codon = 0; codon < kCodons; ++codon) {
      if ((codons >> codon & 1) != 0) nucleotides |= 1U << (codon >> shift & 3);
    }
    letters += kIupacLetters[nucleotides];
  }
  return letters;
}

char amino_acid_cover(CodonSet amino_acids) {
  if (std::has_single_bit(amino_acids)) return kAminoAcidLetters[std::countr_zero(amino_acids)];
  for (const std::string_view pair : kAminoAcidPairs) {
    if (amino_acids_of(pair[0]) == amino_acids) return pair[0];
  }
  return 'X';
}

}  // namespace

int state_count(Alphabet alphabet) {
  return std::array{kCodons, kNucleotides, kAminoAcids}.at(static_cast<std::size_t>(alphabet));
}

std::string_view site_noun(Alphabet alphabet) {
  return std::array{"codon", "nucleotide", "amino acid"}.at(static_cast<std::size_t>(alphabet));
}

std::string letters_of(CodonSet states, Alphabet alphabet) {
  if (alphabet == Alphabet::kCodon) return codon_cover(states);
  return {alphabet == Alphabet::kNucleotide ? kIupacLetters[states] : amino_acid_cover(states)};
}

CodonSet amino_acids_of(char letter) {
  const auto own = [](char one) { return CodonSet{1} << kAminoAcidLetters.find(one); };
  if (kAminoAcidLetters.find(letter) != std::string_view::npos) return own(letter);
  for (const std::string_view pair : kAminoAcidPairs) {
    if (pair[0] == letter) return own(pair[1]) | own(pair[2]);
  }
  // No model has selenocysteine or pyrrolysine.
  return letter == 'X' || letter == 'U' || letter == 'O' ? (CodonSet{1} << kAminoAcids) - 1 : 0;
}

Symbol symbol_for(CodonSet states, Alignment& alignment) {
  if (std::has_single_bit(states)) return static_cast<Symbol>(std::countr_zero(states));
  auto& known = alignment.ambiguities;
  const auto index = static_cast<std::size_t>(std::ranges::find(known, states) - known.begin());
  if (index == known.size()) known.push_back(states);
  return static_cast<Symbol>(kMissing + 1 + index);
}

Alignment select_sites(const Alignment& alignment, std::span<const std::size_t> sites) {
  Alignment part{alignment.taxa, sites.size(), {}, alignment.ambiguities, {}, alignment.alphabet};
  part.symbols.reserve(alignment.taxa.size() * sites.size());
  for (std::size_t taxon = 0; taxon < alignment.taxa.size(); ++taxon) {
    for (const std::size_t site : sites) part.symbols.push_back(alignment.at(taxon, site));
  }
  return part;
}

Alignment translated(const Alignment& codons, const GeneticCode& code) {
  Alignment protein{codons.taxa, codons.sites, codons.symbols, {}, codons.unknown, Alphabet::kAminoAcid};
  std::vector<Symbol> symbol_of(kMissing + 1 + codons.ambiguities.size(), kMissing);
  for (std::size_t symbol = 0; symbol < symbol_of.size(); ++symbol) {
    const CodonSet allowed = codons.codons(static_cast<Symbol>(symbol), code) & code.sense_codons();
    CodonSet amino_acids = 0;
    for (int codon = 0; codon < kCodons; ++codon) {
      if ((allowed >> codon & 1) != 0) amino_acids |= CodonSet{1} << code.amino_acid(codon);
    }
    if (amino_acid_cover(amino_acids) != 'X') symbol_of[symbol] = symbol_for(amino_acids, protein);
  }
  for (std::size_t at = 0; at < protein.symbols.size(); ++at) {
    Symbol& symbol = protein.symbols[at];
    if (symbol > kMissing && symbol_of[symbol] == kMissing)
      protein.unknown.emplace_back(at / codons.sites, at % codons.sites);
    symbol = symbol_of[symbol];
  }
  std::ranges::sort(protein.unknown);
  return protein;
}

}  // namespace codonbayes
