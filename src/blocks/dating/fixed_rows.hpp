#pragma once

#include <set>
#include <string>
#include <utility>

#include "codonbayes/blocks/dating.hpp"

namespace codonbayes {

/// The variables and partitions that stay free, although the variable is fixed in another partition.
using OpenRows = std::set<std::pair<std::string, int>>;

/// Rewrites the fixed values as the variables of a dated tree hold them: with a row for each partition, unless they
/// share it. Open rows get a placeholder. Given frequencies become a parameter that is fixed.
[[nodiscard]] OpenRows arrange_fixed_rows(DatingAnalysis& analysis);

}  // namespace codonbayes
