#pragma once

#include "codonbayes/core/schema.hpp"
#include "codonbayes/summary/folder.hpp"
#include "estimate.hpp"
#include "tree_columns.hpp"

namespace codonbayes {

/// Those of `nodes.tsv`, `branches.tsv` and `correlations.tsv` that the variables of the draws give columns.
[[nodiscard]] Files draw_tables(const Schema& schema, const DrawEstimates& draws, Cells cells);

/// A row for each node from `first_node` on.
[[nodiscard]] std::string tree_table(const Tree& tree, const std::vector<TreeColumn>& columns, int first_node,
                                     Cells cells);

}  // namespace codonbayes
