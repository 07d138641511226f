#pragma once

#include <memory>
#include <vector>

#include "codonbayes/blocks/branches.hpp"
#include "codonbayes/core/option.hpp"

namespace codonbayes {

[[nodiscard]] std::vector<Option> dated_branch_options(Effect effect);

/// A Brownian process of the log of the effect, the log mutation rate and the traits, on a dated tree. If the tree has
/// marks, the effect has one value for each class of branches instead. Throws InputError for an unrooted tree.
[[nodiscard]] std::unique_ptr<Branches> make_dated_branches(Declarations& declared, const Settings& settings,
                                                            const Dataset& data, Effect effect);

/// A simulation without a table of traits gets as many as a fixed covariance matrix has room for.
void add_implied_traits(const Arrays& fixed, Dataset& data);

}  // namespace codonbayes
