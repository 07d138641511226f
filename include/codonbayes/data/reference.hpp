#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "codonbayes/data/alignment.hpp"

namespace codonbayes {

/// A site of the alignment, as one sequence has it.
struct Residue {
  std::size_t position;  ///< Among the sequence's own codons, from 1.
  char letter;           ///< The amino acid, or X if the codon leaves it open.

  bool operator==(const Residue&) const = default;
};

/// For each site, nothing where the sequence has a gap.
using Reference = std::vector<std::optional<Residue>>;

[[nodiscard]] Reference reference_of(const Alignment& alignment, const GeneticCode& code, std::size_t taxon);

/// The two columns that follow `site` in a table, each after a tab. Both cells are empty at a gap.
inline constexpr std::string_view kReferenceHeadings = "\treference_position\treference_residue";
[[nodiscard]] std::string reference_cells(const std::optional<Residue>& residue);

}  // namespace codonbayes
