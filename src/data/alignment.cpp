#include "codonbayes/data/alignment.hpp"

#include <utility>

#include "codonbayes/data/alphabet.hpp"
#include "codonbayes/data/text.hpp"

namespace codonbayes {

Alignment Alignment::all_missing(std::vector<std::string> taxa, std::size_t sites) {
  std::vector<Symbol> symbols(taxa.size() * sites, kMissing);
  return {.taxa = std::move(taxa), .sites = sites, .symbols = std::move(symbols), .ambiguities = {}};
}

CodonSet Alignment::codons(Symbol symbol, const GeneticCode& code) const {
  if (symbol < kMissing) return CodonSet{1} << symbol;
  if (symbol > kMissing) return ambiguities[symbol - kMissing - 1];
  return alphabet == Alphabet::kCodon ? code.sense_codons() : (CodonSet{1} << state_count(alphabet)) - 1;
}

std::string to_fasta(const Alignment& alignment, const GeneticCode& code) {
  std::vector<std::string> spelling(kMissing + 1 + alignment.ambiguities.size());
  for (std::size_t symbol = 0; symbol < spelling.size(); ++symbol) {
    if (symbol >= kMissing || std::cmp_less(symbol, state_count(alignment.alphabet)))
      spelling[symbol] = letters_of(alignment.codons(static_cast<Symbol>(symbol), code), alignment.alphabet);
  }
  const std::size_t width = spelling[kMissing].size();
  const std::string any = std::exchange(spelling[kMissing], std::string(width, '-'));
  std::string text;
  auto unknown = alignment.unknown.begin();
  for (std::size_t taxon = 0; taxon < alignment.taxa.size(); ++taxon) {
    text += '>' + with_underscores(alignment.taxa[taxon]) + '\n';
    for (std::size_t site = 0; site < alignment.sites; ++site) text += spelling[alignment.at(taxon, site)];
    for (; unknown != alignment.unknown.end() && unknown->first == taxon; ++unknown) {
      text.replace(text.size() - width * (alignment.sites - unknown->second), width, any);
    }
    text += '\n';
  }
  return text;
}

}  // namespace codonbayes
