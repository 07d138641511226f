#pragma once

#include <span>
#include <string>

#include "codonbayes/summary/folder.hpp"

namespace codonbayes {

// The columns `ALTERNATIVE_vs_NULL_p` and `NAME_p_above_1` are corrected across genes.
inline constexpr const char* kVersus = "_vs_";
inline constexpr const char* kPValueEnding = "_p";
inline constexpr const char* kProbabilityEnding = "_p_above_1";

struct GeneRow {
  std::string gene;
  std::string status;
  bool reliable = false;  ///< Only such genes count in the corrections.
  Facts cells = {};       ///< Numbers and plain words, by their columns.
  std::string message = {};
};

/// A row for each gene, and every column that some gene has. A column of p-values is followed by their
/// Benjamini-Hochberg adjustment, and one of probabilities by the Bayesian false-discovery rate.
[[nodiscard]] std::string gene_table(std::span<const GeneRow> rows);

}  // namespace codonbayes
