#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "codonbayes/core/schema.hpp"

namespace codonbayes {

/// With the iteration, this decides every random number of a chain.
struct ChainKey {
  std::uint64_t seed = 0;
  std::uint64_t chain = 0;
};

struct Step {
  std::uint64_t iteration = 0;  ///< Counts from 0, warm-up included.
  bool adapting = false;        ///< True during warm-up only.
};

/// How often a proposal was accepted since warm-up ended, along one dimension of the schema.
struct Acceptance {
  std::string proposal;
  std::string dimension;
  std::vector<double> rate;
};

/// One Markov chain. Its draws depend on its key and its steps alone: not on threads, on checkpoints, or on whether
/// and when it is read. It finds spare threads through `parallel_for`.
class Sampler {
 public:
  virtual ~Sampler() = default;

  [[nodiscard]] virtual const Schema& schema() const = 0;
  virtual void advance(Step step) = 0;

  /// The current values of `schema().draw`.
  [[nodiscard]] virtual Values draw() const = 0;
  /// The current values of `schema().state`. This can cost several iterations.
  [[nodiscard]] virtual Values state() const = 0;
  [[nodiscard]] virtual std::vector<Acceptance> acceptance() const = 0;

  /// All that a new sampler with the same analysis and key needs in order to go on exactly as this one would.
  [[nodiscard]] virtual Arrays checkpoint() const = 0;
  virtual void restore(const Arrays& checkpoint) = 0;
};

}  // namespace codonbayes
