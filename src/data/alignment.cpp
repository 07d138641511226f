#include "codonbayes/data/alignment.hpp"

#include <utility>

#include "codonbayes/data/text.hpp"

namespace codonbayes {
namespace {

/// The narrowest three IUPAC letters that cover the codons.
std::string covering_letters(CodonSet codons) {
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

}  // namespace

Alignment Alignment::all_missing(std::vector<std::string> taxa, std::size_t sites) {
  std::vector<Symbol> symbols(taxa.size() * sites, kMissing);
  return {.taxa = std::move(taxa), .sites = sites, .symbols = std::move(symbols), .ambiguities = {}};
}

CodonSet Alignment::codons(Symbol symbol, const GeneticCode& code) const {
  if (symbol < kMissing) return CodonSet{1} << symbol;
  return symbol == kMissing ? code.sense_codons() : ambiguities[symbol - kMissing - 1];
}

std::string to_fasta(const Alignment& alignment, const GeneticCode& code) {
  std::vector<std::string> spelling(kMissing + 1 + alignment.ambiguities.size());
  for (std::size_t symbol = 0; symbol < spelling.size(); ++symbol) {
    spelling[symbol] =
        symbol == kMissing ? "---" : covering_letters(alignment.codons(static_cast<Symbol>(symbol), code));
  }
  std::string text;
  auto unknown = alignment.unknown.begin();
  for (std::size_t taxon = 0; taxon < alignment.taxa.size(); ++taxon) {
    text += '>' + with_underscores(alignment.taxa[taxon]) + '\n';
    for (std::size_t site = 0; site < alignment.sites; ++site) text += spelling[alignment.at(taxon, site)];
    for (; unknown != alignment.unknown.end() && unknown->first == taxon; ++unknown) {
      text.replace(text.size() - 3 * (alignment.sites - unknown->second), 3, "NNN");
    }
    text += '\n';
  }
  return text;
}

}  // namespace codonbayes
