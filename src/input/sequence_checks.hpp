#pragma once

#include <cstddef>

#include "codonbayes/core/error.hpp"
#include "codonbayes/data/alignment.hpp"
#include "letters.hpp"
#include "sequences.hpp"
#include "source.hpp"

namespace codonbayes {

[[nodiscard]] bool looks_like_protein(const Sequences& sequences);
/// A stricter test than the lack of a protein's letters, which a short protein can pass.
[[nodiscard]] bool looks_like_dna(const Sequences& sequences);

/// Fails unless there are at least two sequences. Records faults in their names and lengths, and returns the length
/// that most of them have.
std::size_t check_sequences(Source& source, const Sequences& sequences, Alphabet alphabet);

/// Records a fault for the letter at `position`, which is in the `site` (`codon 3`) and means nothing in the alphabet.
void report_letter(Source& source, const Sequence& row, std::size_t position, std::string_view site, Alphabet alphabet);

/// The usual letters and those that the file declares. An undeclared dot is a gap, a match or invalid by how it is
/// used.
[[nodiscard]] LetterTable choose_alphabet(const Sequences& sequences, Notices& notices);

}  // namespace codonbayes
