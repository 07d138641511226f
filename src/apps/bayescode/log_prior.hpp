#pragma once

#include <cstddef>

#include "chain.hpp"

namespace codonbayes::bayescode {

/// The trace's `logprior`: the log density, up to a constant, of the parameters that a point keeps. The sampler has no
/// use for it, and integrates out the weights and the empty components that BayesCode's also counts.
[[nodiscard]] double log_prior(const Chain& chain, std::size_t point);

}  // namespace codonbayes::bayescode
