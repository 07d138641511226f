#pragma once

#include "flags.hpp"

namespace codonbayes::bayescode {

/// Starts, resumes or extends the chain of `mutselomega`, `nodemutsel` or `nodeomega`. Returns the exit status.
[[nodiscard]] int sample_chain(const Call& call);

}  // namespace codonbayes::bayescode
