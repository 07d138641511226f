#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "codonbayes/data/genetic_code.hpp"

namespace codonbayes {

/// What is known of one codon of one sequence: the codon itself below 64, `kMissing`, or an ambiguity above it.
using Symbol = std::uint16_t;
inline constexpr Symbol kMissing = kCodons;

/// Aligned sense codons.
struct Alignment {
  std::vector<std::string> taxa;
  std::size_t sites = 0;
  std::vector<Symbol> symbols;  ///< One taxon after another.
  /// What symbol `kMissing + 1 + i` stands for: at least two sense codons, and not all.
  std::vector<CodonSet> ambiguities;

  [[nodiscard]] static Alignment all_missing(std::vector<std::string> taxa, std::size_t sites);

  [[nodiscard]] Symbol at(std::size_t taxon, std::size_t site) const { return symbols[taxon * sites + site]; }
  [[nodiscard]] Symbol& at(std::size_t taxon, std::size_t site) { return symbols[taxon * sites + site]; }
  [[nodiscard]] CodonSet codons(Symbol symbol, const GeneticCode& code) const;
  bool operator==(const Alignment&) const = default;
};

/// One line a sequence, with `---` for a missing codon and IUPAC letters for an ambiguous one. White space would end a
/// name, so it is written as underscores.
[[nodiscard]] std::string to_fasta(const Alignment& alignment, const GeneticCode& code);

}  // namespace codonbayes
