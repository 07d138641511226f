#pragma once

#include <string>

#include "codonbayes/core/schema.hpp"
#include "estimate.hpp"

namespace codonbayes {

/// The schema's tree for FigTree, with every quantity of nodes and branches. Its lengths come from the mean of `age` if
/// there is such a variable, and otherwise from that of `branch_length`.
[[nodiscard]] std::string nexus_tree(const Schema& schema, const DrawEstimates& draws);

}  // namespace codonbayes
