#pragma once

#include <cstddef>

#include "codonbayes/core/run_state.hpp"
#include "codonbayes/mcmc/stopping.hpp"

namespace codonbayes {

/// The first iteration count above `iterations` at which an automatic warm-up is checked.
[[nodiscard]] std::size_t next_warmup_check(std::size_t iterations);

struct WarmupCheck {
  bool settled = true;
  Worst worst;
};

/// Whether, over the later half of the warm-up so far, the chains agree on the leading quantities and do not drift.
[[nodiscard]] WarmupCheck check_warmup_draws(const RunState& state);

}  // namespace codonbayes
