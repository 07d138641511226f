#pragma once

// Checks that every model's sampler has to pass.

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "codonbayes/models/model.hpp"

namespace codonbayes {

using Quantities = std::map<std::string, double>;

const Model& model_named(const std::string& name);

/// Symmetric Dirichlet draws, floored at 1e-12.
std::vector<Profile> random_profiles(std::size_t sites, double shape);

/// Every element of the sampler's draw, by the name that the summary gives it.
Quantities named_draw(const Sampler& sampler);

/// Geweke's (2004) joint test, on independent replicates. Parameters, histories and data simulated together are a draw
/// from the posterior of those data, so after any number of iterations every quantity must still have the law that it
/// had. The quantities must also have moved. `with_gaps` hides two fifths of the data, and needs an unrooted tree.
void expect_joint_law_is_kept(const Model& model, const Analysis& analysis, int replicates, int iterations,
                              bool with_gaps = false);

/// A mean under the prior, known by other means than the product's code.
struct PriorMean {
  std::string name;
  std::function<double(const Quantities&)> of;
  double expected;
};

PriorMean share_below(const std::string& name, double cut, double probability);

/// Runs chains from their usual starts on an analysis whose alignment is all gaps.
void expect_prior_means(const Model& model, const Analysis& analysis, int iterations,
                        const std::vector<PriorMean>& means);

/// The same draws on any number of threads, and after going through a checkpoint.
void expect_reproducible(const Model& model, const Analysis& analysis);

}  // namespace codonbayes
