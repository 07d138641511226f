#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "codonbayes/core/run.hpp"

namespace codonbayes {

/// One of a run's thinned states, with the draw that it belongs to.
struct StoredState {
  const Schema* schema;
  const ChainOutput* chain;
  std::size_t index;  ///< Among the chain's states.
  ChainKey key;

  [[nodiscard]] std::size_t draw() const { return chain->state_draws[index]; }
  /// A variable of the state or of its draw. Empty if the run has none of that name.
  [[nodiscard]] std::span<const double> find(std::string_view name) const;
  /// Throws InputError if the run has none.
  [[nodiscard]] std::span<const double> at(std::string_view name) const;
  [[nodiscard]] double scalar(std::string_view name) const { return at(name).front(); }
};

/// The scaled selection coefficient of a change is `scale` times the difference of two log fitnesses.
struct SiteFitness {
  std::shared_ptr<const std::vector<float>> log_fitness;  ///< Rows of 20 amino acids; null if sites have none.
  std::vector<int> site_row;
  double scale = 1;
};

/// A kind of non-synonymous change, with the rates at which it arises and is fixed at equilibrium, over all sites.
struct FitnessEffect {
  double selection;
  double mutations;
  double substitutions;
};

/// What the data say of the past. Nodes are those of the schema's tree, and a vector that is empty is not wanted.
struct Reconstruction {
  std::vector<float> codons;  ///< By site, inner node and codon: its probability.
  // By site and node: the number to expect on the branch above it, or 0 where the site has no data below.
  std::vector<double> synonymous;
  std::vector<double> nonsynonymous;
};

/// What a codon model implies at one stored state. Results depend on the state alone, its key included. It can be
/// called from several threads at once, and finds spare ones through `parallel_for`.
class Predictor {
 public:
  virtual ~Predictor() = default;

  /// The codons of a new alignment without gaps, one taxon after another. Each site keeps its own profile and omega.
  [[nodiscard]] virtual std::vector<std::uint16_t> replicate(const StoredState& state) const = 0;
  /// Each site's log-likelihood given the rest of the state: summed over the profiles and omegas that it could have.
  [[nodiscard]] virtual std::vector<double> site_log_likelihoods(const StoredState& state) const = 0;
  /// How many parameters were counted from the whole alignment instead of sampled.
  [[nodiscard]] virtual int counted_parameters() const { return 0; }
  /// Adds to `sums`.
  virtual void reconstruct(const StoredState& state, Reconstruction& sums) const = 0;

  [[nodiscard]] virtual SiteFitness site_fitness(const StoredState& /*state*/) const { return {}; }
  /// None under a model without fitnesses.
  [[nodiscard]] virtual std::vector<FitnessEffect> fitness_effects(const StoredState& state) const = 0;
};

}  // namespace codonbayes
