#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <utility>

#include "codonbayes/mcmc/runner.hpp"
#include "mcmc/toy_sampler.hpp"

namespace codonbayes {

inline Samplers toy_samplers(ToySettings settings = {}, std::uint64_t seed = 1, std::size_t chains = 4) {
  Samplers samplers;
  for (std::size_t chain = 0; chain < chains; ++chain) {
    samplers.push_back(std::make_unique<ToySampler>(settings, ChainKey{seed, chain}));
  }
  return samplers;
}

inline RunState planned(RunPlan plan = {}, double target_ess = 400) {
  RunState state;
  state.plan = plan;
  state.run.target_ess = target_ess;
  return state;
}

/// The same run, to go on under another plan.
inline RunState replanned(RunState state, RunPlan plan, double target_ess = 400) {
  state.plan = plan;
  state.run.target_ess = target_ess;
  state.run.finished = false;
  return state;
}

inline RunState run_to_end(Runner& runner) {
  while (!runner.ended()) runner.advance([](const Progress&) { return true; });
  return runner.snapshot();
}

inline RunState run_to_end(Samplers samplers, RunState state) {
  Runner runner(std::move(samplers), std::move(state));
  return run_to_end(runner);
}

/// Exactly the same draws and states, and the same end.
inline testing::AssertionResult same_draws(const Run& first, const Run& second) {
  const auto length = [](const Run& run) { return std::tuple(run.warmup, run.draws, run.finished, run.chains.size()); };
  if (length(first) != length(second)) {
    return testing::AssertionFailure() << "(warm-up, draws, finished, chains) are "
                                       << testing::PrintToString(length(first)) << " and "
                                       << testing::PrintToString(length(second));
  }
  for (std::size_t chain = 0; chain < first.chains.size(); ++chain) {
    const ChainOutput& one = first.chains[chain];
    const ChainOutput& other = second.chains[chain];
    if (one.draws != other.draws) return testing::AssertionFailure() << "the draws of chain " << chain << " differ";
    if (one.state_draws != other.state_draws || one.states != other.states) {
      return testing::AssertionFailure() << "the states of chain " << chain << " differ";
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace codonbayes
