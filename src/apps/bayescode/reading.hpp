#pragma once

#include "flags.hpp"

namespace codonbayes::bayescode {

/// Writes what `readmutselomega`, `readnodemutsel` or `readnodeomega` is asked for. Returns the exit status.
[[nodiscard]] int read_chain(const Call& call);

}  // namespace codonbayes::bayescode
