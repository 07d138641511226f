#pragma once

#include <cstddef>

#include "codonbayes/core/error.hpp"
#include "letters.hpp"
#include "sequences.hpp"
#include "source.hpp"

namespace codonbayes {

/// Fails unless these are nucleotide sequences, at least two. Records faults in their names and lengths, and returns
/// the length that most of them have.
std::size_t check_sequences(Source& source, const Sequences& sequences);

/// The usual letters and those that the file declares. An undeclared dot is a gap, a match or invalid by how it is
/// used.
[[nodiscard]] LetterTable choose_alphabet(const Sequences& sequences, Notices& notices);

}  // namespace codonbayes
