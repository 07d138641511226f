#pragma once

#include <optional>

#include "codonbayes/core/error.hpp"
#include "codonbayes/data/alignment.hpp"
#include "sequences.hpp"
#include "source.hpp"

namespace codonbayes {

/// Turns each letter into a nucleotide or an amino acid. If it records faults, only the result's taxa can be relied on.
[[nodiscard]] Alignment encode_residues(Source& source, const Sequences& sequences, Alphabet alphabet, bool mask_stops,
                                        Notices& notices);

/// The alignment in the alphabet that a model wants or, if it takes either, as nucleotides or amino acids. Coding
/// sequences are translated for a model of amino acids.
[[nodiscard]] Alignment encode_as(std::optional<Alphabet> wanted, Source& source, const Sequences& sequences,
                                  const GeneticCode& code, bool mask_stops, Notices& notices);

}  // namespace codonbayes
