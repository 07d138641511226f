#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "codonbayes/core/run.hpp"

namespace codonbayes {

/// How long a run is to be, in iterations per chain.
struct RunPlan {
  std::optional<std::size_t> warmup = {};  ///< None: until the chains agree.
  std::optional<std::size_t> draws = {};   ///< None: until the run's target ESS is met, or `max_draws` reached.
  std::size_t max_draws = 50'000;
};

struct ChainCheckpoint {
  Arrays sampler;
  /// During an automatic warm-up: as `ChainOutput::draws`, but empty for the variables that it does not watch.
  Values warmup_draws;
};

/// A run and all that is needed to go on with it. The runner advances it and the store keeps it.
struct RunState {
  Run run;
  RunPlan plan;
  bool warming_up = true;                    ///< While it is, `run.warmup` counts the iterations so far.
  std::vector<ChainCheckpoint> checkpoints;  ///< One for each chain.

  [[nodiscard]] std::size_t iterations() const { return run.warmup + run.draws; }
};

}  // namespace codonbayes
