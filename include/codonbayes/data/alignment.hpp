#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "codonbayes/data/genetic_code.hpp"

namespace codonbayes {

/// What a site holds. Nucleotides and amino acids are numbered as in `kNucleotideLetters` and `kAminoAcidLetters`.
enum class Alphabet { kCodon, kNucleotide, kAminoAcid };

/// What is known of one site of one sequence: the state itself below 64, `kMissing`, or an ambiguity above it.
using Symbol = std::uint16_t;
inline constexpr Symbol kMissing = kCodons;

/// Aligned sense codons, nucleotides or amino acids.
struct Alignment {
  std::vector<std::string> taxa;
  std::size_t sites = 0;
  std::vector<Symbol> symbols;  ///< One taxon after another.
  /// What symbol `kMissing + 1 + i` stands for: at least two states, and not all.
  std::vector<CodonSet> ambiguities;
  /// The taxon and site, in order, of each missing codon that is not a gap, such as NNN. No model tells the two apart,
  /// but only this kind has a position in its sequence.
  std::vector<std::pair<std::size_t, std::size_t>> unknown = {};
  Alphabet alphabet = Alphabet::kCodon;

  [[nodiscard]] static Alignment all_missing(std::vector<std::string> taxa, std::size_t sites);

  [[nodiscard]] Symbol at(std::size_t taxon, std::size_t site) const { return symbols[taxon * sites + site]; }
  [[nodiscard]] Symbol& at(std::size_t taxon, std::size_t site) { return symbols[taxon * sites + site]; }
  /// The states that a symbol allows, in any alphabet.
  [[nodiscard]] CodonSet codons(Symbol symbol, const GeneticCode& code) const;
  bool operator==(const Alignment&) const = default;
};

/// One line a sequence, with `---` for a gap and IUPAC letters for an ambiguous or unknown codon. White space would end
/// a name, so it is written as underscores.
[[nodiscard]] std::string to_fasta(const Alignment& alignment, const GeneticCode& code);

}  // namespace codonbayes
