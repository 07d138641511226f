#pragma once

#include "codonbayes/core/schema.hpp"
#include "codonbayes/summary/folder.hpp"
#include "estimate.hpp"

namespace codonbayes {

/// Those of `nodes.tsv`, `branches.tsv` and `correlations.tsv` that the variables of the draws give columns.
[[nodiscard]] Files draw_tables(const Schema& schema, const DrawEstimates& draws, Cells cells);

}  // namespace codonbayes
