#pragma once

#include <string>
#include <vector>

#include "codonbayes/core/schema.hpp"
#include "codonbayes/data/tree.hpp"
#include "estimate.hpp"

namespace codonbayes {

/// A quantity's estimate at each node, or on the branch above it. NaN where it has none, as above the root.
struct TreeColumn {
  std::string name;
  bool named_by_user;
  std::vector<Estimate> estimates;
};

/// From the variables of the draws whose first dimension is `node` or `branch`, as `dimension` says. One with a second
/// dimension gives a column for each of its labels; those columns come last.
[[nodiscard]] std::vector<TreeColumn> tree_columns(const Schema& schema, const Tree& tree, const DrawEstimates& draws,
                                                   std::string_view dimension);

}  // namespace codonbayes
