#pragma once

#include <span>
#include <vector>

#include "codonbayes/data/alignment.hpp"
#include "codonbayes/data/tree.hpp"

namespace codonbayes {

/// The distinct columns of an alignment.
struct SitePatterns {
  explicit SitePatterns(const Alignment& alignment);

  [[nodiscard]] int size() const { return static_cast<int>(counts.size()); }

  std::vector<int> of_site;
  std::vector<int> first_site;
  std::vector<double> counts;
};

/// Some sites as each subtree sees them. Sites that agree within a subtree share a row of its top node, so the work
/// near the tips is done once for all of them.
struct SubtreePatterns {
  SubtreePatterns(const Tree& tree, const Alignment& alignment, std::span<const int> sites);

  std::vector<int> rows;                     ///< By node: how many it has.
  std::vector<std::vector<int>> row_below;   ///< By node: its row for each row of its parent. The root's: each site's.
  std::vector<std::vector<int>> tip_symbol;  ///< By tip: the symbol of each row.
};

/// By node, the changes per site in one parsimonious history. Those of codons count their nucleotides.
[[nodiscard]] std::vector<double> parsimony_lengths(const Tree& tree, const Alignment& alignment,
                                                    const GeneticCode& code);

}  // namespace codonbayes
