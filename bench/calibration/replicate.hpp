#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "codonbayes/models/model.hpp"

namespace codonbayes {

struct ChainLength {
  long warmup;  ///< Iterations.
  long draws;
  long thinning;  ///< Iterations for each draw.
};

/// Where a quantity's true value fell among its posterior draws.
struct Rank {
  double position;         ///< Uniform between 0 and 1 if the draws are independent and from the posterior.
  double autocorrelation;  ///< Of successive draws.
  bool varies;             ///< False if the draws all equal the truth.
};

using Ranks = std::map<std::string, Rank>;

/// Simulates parameters and data from the prior, and runs one chain on the data from its ordinary start.
[[nodiscard]] Ranks rank_truth(const Model& model, const Analysis& analysis, const ChainLength& length, ChainKey key);

}  // namespace codonbayes
