#pragma once

#include <cstddef>
#include <vector>

#include "codonbayes/data/alignment.hpp"

namespace codonbayes {

/// Makes each site missing in all sequences if it has a gap or an ambiguity in any, and returns how many those are. No
/// likelihood or count sees such a site, and the others keep their numbers.
std::size_t mask_incomplete_sites(Alignment& alignment);

/// Those that are not missing in all sequences, in order.
[[nodiscard]] std::vector<std::size_t> sites_with_data(const Alignment& alignment);

}  // namespace codonbayes
