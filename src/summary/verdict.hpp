#pragma once

#include <span>

#include "codonbayes/summary/summary.hpp"
#include "parameters.hpp"

namespace codonbayes {

/// For a caller that has summarized the parameters already.
[[nodiscard]] Verdict judge(const Posterior& posterior, std::span<const ParameterSummary> summaries);

/// What results from this posterior rest on.
[[nodiscard]] Facts facts_of(const Posterior& posterior, const Verdict& verdict);

}  // namespace codonbayes
