#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "codonbayes/models/model.hpp"
#include "reliability.hpp"

namespace codonbayes {

/// In iterations.
struct ChainLength {
  long least_warmup;
  long draws;
  long most_thinning;
};

/// Where a quantity's true value fell among its posterior draws.
struct Rank {
  double position;         ///< Uniform between 0 and 1 if the draws are independent and from the posterior.
  double autocorrelation;  ///< Of successive draws.
  bool varies;             ///< False if the draws all equal the truth.
};

struct Replicate {
  std::map<std::string, Rank> ranks;
  std::map<std::string, Forecasts> forecasts;  ///< By the name of the sites' probability.
  long thinning = 0;
  bool is_capped = false;  ///< The warm-up asked for more thinning than it may have.
  double tree_length = 0;  ///< The true one.
};

/// Simulates parameters and data from the prior, and runs one chain on the data from its ordinary start. The chain's
/// own warm-up decides how long it is, so the truth has no say in that.
[[nodiscard]] Replicate run_replicate(const Model& model, const Analysis& analysis, const ChainLength& length,
                                      ChainKey key);

}  // namespace codonbayes
