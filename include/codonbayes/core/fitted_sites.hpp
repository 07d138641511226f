#pragma once

#include <cstdint>
#include <vector>

namespace codonbayes {

/// What a fit says of the past of each site. States are numbered as in the alignment.
struct Ancestors {
  /// The marginal probabilities: by site, then by inner node, then by state, of which there are 64, 20 or 4.
  std::vector<float> probabilities;

  /// The states that are most probable together: by site, then by node. A node with no data below it has its parent's.
  std::vector<std::uint8_t> joint;
  /// In the same order: the probability that the node and its parent both have those states.
  std::vector<float> end_probabilities;

  struct Site {
    double joint_probability;  ///< Of the states of all inner nodes that have data below them.
    bool proven;               ///< Otherwise the search gave up, and other states may be more probable.
  };
  std::vector<Site> sites;
};

/// The sites of an alignment under a model at given values. It finds spare threads through `parallel_for`.
class FittedSites {
 public:
  virtual ~FittedSites() = default;

  [[nodiscard]] virtual std::vector<double> log_likelihoods() const = 0;
  [[nodiscard]] virtual Ancestors ancestors() const = 0;
};

}  // namespace codonbayes
