#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

namespace codonbayes {

/// What a chain says of a site, and what is true.
struct Forecast {
  /// The mean probability in each half of the chain. One half sorts the site and the other is judged: if the same draws
  /// did both, their Monte Carlo error would look like overconfidence.
  std::array<double, 2> halves;
  bool is_true;
};

/// The sites of one replicate. They share parameters, so only whole replicates are independent.
using Forecasts = std::vector<Forecast>;

/// Two z-scores of the truths less their probabilities.
struct Reliability {
  double shift;   ///< Positive if the probabilities are too low.
  double spread;  ///< Positive if they are too near to 0 and 1.
  double p_value;
};

[[nodiscard]] Reliability test_reliability(std::span<const Forecasts> replicates);

/// A line for each range of probabilities: its sites, their mean probability, and the share of which it is true.
[[nodiscard]] std::string reliability_table(std::span<const Forecasts> replicates);

}  // namespace codonbayes
