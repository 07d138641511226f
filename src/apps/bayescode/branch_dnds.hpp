#pragma once

#include <cstddef>
#include <vector>

#include "chain.hpp"

namespace codonbayes::bayescode {

/// The dN/dS that the profiles predict at each branch's Ne. BayesCode weighs a site by its rate of non-synonymous
/// mutations, where the engine's `branch_omega0` weighs all alike.
[[nodiscard]] std::vector<double> branch_dnds(const Chain& chain, std::size_t point);

}  // namespace codonbayes::bayescode
