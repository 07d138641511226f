#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "codonbayes/core/run_state.hpp"
#include "codonbayes/core/sampler.hpp"
#include "codonbayes/mcmc/stopping.hpp"

namespace codonbayes {

/// An automatic warm-up ends here even if the chains still disagree.
inline constexpr std::size_t kMaxWarmup = 10'000;

using Samplers = std::vector<std::unique_ptr<Sampler>>;

struct Progress {
  bool warming_up = true;
  std::size_t iterations = 0;  ///< Per chain, warm-up included.
  std::size_t draws = 0;
  std::size_t expected_iterations = 0;  ///< When the run should end.
  bool may_take_longer = false;         ///< `expected_iterations` is only the least that it can be.
  Worst worst;                          ///< As of the last check.
};

/// Takes chains through warm-up and sampling. What it draws and where it stops depend on the samplers and the plan
/// alone: not on threads, on pauses, or on being rebuilt from a snapshot. It finds threads through `parallel_for`.
class Runner {
 public:
  /// Starts if `state` has no checkpoints, and otherwise restores the samplers from them. The plan and the target ESS
  /// may differ from those that the state was reached with.
  Runner(Samplers samplers, RunState state);

  /// True once the run is finished or has reached its maximum length.
  [[nodiscard]] bool ended() const { return ended_; }

  /// Samples up to the next check at most, and leaves all chains at one iteration. `go_on` is called many times a
  /// second, from one thread at a time; false asks for a pause.
  void advance(const std::function<bool(const Progress&)>& go_on);

  [[nodiscard]] const RunState& state() const { return state_; }
  /// Brings the checkpoints and the acceptance rates up to date.
  [[nodiscard]] RunState& snapshot();

  /// Every monitored element, over all draws.
  [[nodiscard]] const std::vector<QuantityStatus>& review() { return rule_.review(state_.run); }

 private:
  void warm_up(std::size_t chain, std::size_t iteration);
  void sample(std::size_t chain, std::size_t draw, std::size_t end);
  void check_warmup();
  void check_draws();
  [[nodiscard]] std::size_t draws_at_next_stop() const;
  [[nodiscard]] Progress progress(std::size_t steps) const;

  Samplers samplers_;
  RunState state_;
  StoppingRule rule_;
  std::size_t warmup_check_ = 0;
  Worst warmup_worst_;
  bool ended_ = false;
};

}  // namespace codonbayes
