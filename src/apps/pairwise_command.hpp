#pragma once

#include <vector>

#include "options/command.hpp"

namespace codonbayes {

/// `first`, and then the options of `pairwise` alone.
[[nodiscard]] std::vector<OptionSpec> with_pairwise_options(std::vector<OptionSpec> first);

int perform_pairwise(Request& request);

}  // namespace codonbayes
