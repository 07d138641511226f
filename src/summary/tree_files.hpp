#pragma once

#include <span>

#include "codonbayes/core/schema.hpp"
#include "codonbayes/summary/folder.hpp"
#include "parameters.hpp"

namespace codonbayes {

/// `branches.tsv` and `tree.nexus`, with every variable that has one value for each branch.
[[nodiscard]] Files tree_files(const Schema& schema, std::span<const ParameterSummary> summaries);

}  // namespace codonbayes
