#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "codonbayes/core/sampler.hpp"
#include "codonbayes/core/schema.hpp"

namespace codonbayes {

/// What was analysed and how, as named texts: the model, its settings and each input in its canonical form. Two runs
/// sample the same posterior if these are equal, and a run can be rebuilt from them.
using AnalysisTexts = std::map<std::string, std::string, std::less<>>;

/// What one chain produced after warm-up.
struct ChainOutput {
  Values draws;                          ///< For each variable of `schema.draw`, its values of all draws in turn.
  std::vector<Values> states;            ///< For each kept state, the values of `schema.state`.
  std::vector<std::size_t> state_draws;  ///< For each kept state, its draw, from 0.

  /// Drops the states of the draws for which `wanted` is false.
  void keep_states(const std::function<bool(std::size_t draw)>& wanted);
};

/// A run in memory. All chains have the same number of draws and the same kept states.
struct Run {
  AnalysisTexts analysis;
  std::string version;  ///< Of the program that last wrote it.
  std::uint64_t seed = 0;
  std::size_t warmup = 0;  ///< Iterations per chain.
  std::size_t draws = 0;   ///< Per chain.
  double target_ess = 0;
  double cpu_seconds = 0;
  bool finished = false;  ///< It converged or reached its fixed length.
  Schema schema;
  std::vector<ChainOutput> chains;
  std::vector<Acceptance> acceptance;  ///< Averaged over the chains.
};

}  // namespace codonbayes
