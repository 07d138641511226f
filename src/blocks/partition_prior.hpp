#pragma once

#include <memory>
#include <span>
#include <vector>

#include "codonbayes/blocks/declarations.hpp"
#include "codonbayes/core/option.hpp"
#include "codonbayes/numeric/random.hpp"

namespace codonbayes {

/// The log weight of a candidate that no site may enter or leave.
inline constexpr float kClosed = -1e30F;

/// The prior on how sites fall into components, with its concentration, which has an exponential prior.
///
/// Between sweeps only the occupied components exist. A sweep draws candidates, which are those followed by empty ones,
/// moves the sites among them, and keeps the ones that are then occupied.
class PartitionPrior {
 public:
  [[nodiscard]] static std::vector<Option> options();
  /// A Dirichlet process, cut if `max-components` says so.
  [[nodiscard]] static std::unique_ptr<PartitionPrior> make(Declarations& declared, const Settings& settings);
  virtual ~PartitionPrior() = default;

  /// Readies it for this many occupied components or fewer, and returns how many.
  [[nodiscard]] virtual int start(int components) = 0;
  /// Draws the concentration, and a candidate for each site.
  [[nodiscard]] virtual std::vector<int> draw_from_prior(int sites, Stream& stream) = 0;
  /// Updates the concentration, and gives the log weight of each candidate.
  [[nodiscard]] virtual std::vector<float> draw_candidates(std::span<const int> sizes, Stream& stream) = 0;
  /// Makes the candidates that have sites the components, renumbers the sites' to match, and returns those candidates.
  std::vector<int> keep_occupied(std::span<int> allocation);
  /// Weights may carry over from one sweep to the next, but are not checkpointed. So a run of sweeps ends with this.
  virtual void forget_weights() {}

 private:
  /// The listed candidates become the components, in this order.
  virtual void keep(std::span<const int> candidates) = 0;
};

}  // namespace codonbayes
