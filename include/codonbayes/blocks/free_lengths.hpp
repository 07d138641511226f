#pragma once

#include <memory>
#include <vector>

#include "codonbayes/blocks/branches.hpp"
#include "codonbayes/core/option.hpp"

namespace codonbayes {

[[nodiscard]] std::vector<Option> free_length_options();

/// The same selection on all branches, and lengths that are exponential with a mean that is log-normal.
[[nodiscard]] std::unique_ptr<Branches> make_free_lengths(Declarations& declared, const Settings& settings,
                                                          const Tree& tree);

}  // namespace codonbayes
