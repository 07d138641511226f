#pragma once

#include <span>
#include <vector>

#include "codonbayes/summary/verdict.hpp"
#include "parameters.hpp"

namespace codonbayes {

[[nodiscard]] ProfileAgreement profile_agreement(const Posterior& posterior);

/// The chains to blame for these quantities, which fall short; each once, in order.
[[nodiscard]] std::vector<StuckChain> stuck_chains(const Posterior& posterior,
                                                   std::span<const ParameterSummary> failing);

}  // namespace codonbayes
