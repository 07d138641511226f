#pragma once

#include <cstddef>

#include "codonbayes/data/alignment.hpp"

namespace codonbayes {

/// Makes each site missing in all sequences if it has a gap or an ambiguity in any, and returns how many those are. No
/// likelihood or count sees such a site, and the others keep their numbers.
std::size_t mask_incomplete_sites(Alignment& alignment);

}  // namespace codonbayes
