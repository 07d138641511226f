#pragma once

#include <vector>

#include "codonbayes/core/schema.hpp"
#include "codonbayes/data/dataset.hpp"

namespace codonbayes {

/// What `--set` fixes in each partition, or in the whole alignment if it has fewer than two. A value applies to all,
/// unless its name has a suffix, as in `kappa[gene1]`, or there is a value for each. The suffixes are taken off.
[[nodiscard]] std::vector<Arrays> fixed_by_partition(const Arrays& fixed, const Dataset& data);

}  // namespace codonbayes
