#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "codonbayes/data/alignment.hpp"

namespace codonbayes {

/// The letters for two amino acids that are hard to tell apart, each followed by its two meanings.
inline constexpr std::array<std::string_view, 3> kAminoAcidPairs = {"BDN", "ZEQ", "JIL"};

/// 64, with the stops; 4; or 20.
[[nodiscard]] int state_count(Alphabet alphabet);
/// `codon`, `nucleotide` or `amino acid`.
[[nodiscard]] std::string_view site_noun(Alphabet alphabet);
/// The narrowest letters that cover the states: three for codons, and otherwise one.
[[nodiscard]] std::string letters_of(CodonSet states, Alphabet alphabet);
/// What an upper-case letter of a protein allows; nothing if it is no such letter.
[[nodiscard]] CodonSet amino_acids_of(char letter);

/// The symbol for some states, but not all. A new ambiguity is added to the alignment.
[[nodiscard]] Symbol symbol_for(CodonSet states, Alignment& alignment);

/// These columns, with the same symbols. What is unknown becomes a gap.
[[nodiscard]] Alignment select_sites(const Alignment& alignment, std::span<const std::size_t> sites);
/// The amino acids of an alignment of codons.
[[nodiscard]] Alignment translated(const Alignment& codons, const GeneticCode& code);

}  // namespace codonbayes
