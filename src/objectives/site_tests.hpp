#pragma once

#include <vector>

#include "empirical_bayes.hpp"

namespace codonbayes {

/// Fixed-effects likelihood (Kosakovsky Pond and Frost 2005). With all else as in a fit of one omega, each site gets a
/// synonymous rate `alpha` and a non-synonymous rate `beta`, and a test of their equality. `q` is its p-value adjusted
/// for false discoveries among all sites (Benjamini and Hochberg 1995). That rate does not hold for a part of the
/// discoveries, so `q_positive` adjusts the one-sided test of `beta` > `alpha`.
[[nodiscard]] std::vector<SiteColumn> test_each_site(std::span<const FittedCodons> parts);

}  // namespace codonbayes
