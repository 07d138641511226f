#pragma once

#include "codonbayes/core/error.hpp"
#include "codonbayes/data/alignment.hpp"
#include "sequences.hpp"
#include "source.hpp"

namespace codonbayes {

/// Turns letters into sense codons. If it records faults, only the result's taxa can be relied on.
[[nodiscard]] Alignment encode_codons(Source& source, const Sequences& sequences, const GeneticCode& code,
                                      bool mask_stops, Notices& notices);

}  // namespace codonbayes
