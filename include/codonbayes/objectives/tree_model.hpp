#pragma once

#include <cstdint>
#include <memory>

#include "codonbayes/core/objective.hpp"
#include "codonbayes/core/sampler.hpp"
#include "codonbayes/data/dataset.hpp"

namespace codonbayes {

/// The likelihood of a model on a tree, which can also be used without a fit. Its free parameters are the branch
/// lengths or ages, and all that is not fixed.
class TreeModel : public Objective {
 public:
  /// At the fixed values and the tree's lengths. Throws InputError for any that is lacking.
  [[nodiscard]] virtual double log_likelihood_as_given() = 0;

  /// Fills in the alignment, and gives the tree lengths if it has none. What is not fixed is drawn. The sampler only
  /// holds the true values.
  [[nodiscard]] virtual std::unique_ptr<Sampler> simulate(std::uint64_t seed, Alignment& alignment,
                                                          Tree& tree) const = 0;
};

}  // namespace codonbayes
