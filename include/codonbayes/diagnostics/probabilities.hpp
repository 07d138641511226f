#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "codonbayes/core/run.hpp"

namespace codonbayes {

inline constexpr double kMaxProbabilityError = 0.02;

/// The Monte Carlo errors of the means of all that is monitored as `Monitor::kProbability`.
struct ProbabilityErrors {
  std::size_t count = 0;
  std::size_t too_large = 0;
  double largest = 0;  ///< Infinite if the states are too few, or a value is not finite.
  std::string largest_at;

  [[nodiscard]] bool passes() const { return too_large == 0; }
};

/// Uses as many of each chain's last states as the shortest has. It finds threads through `parallel_for`.
[[nodiscard]] ProbabilityErrors probability_errors(const Schema& schema, std::span<const ChainOutput> chains);

/// One line, or nothing if there are no probabilities.
[[nodiscard]] std::string describe(const ProbabilityErrors& errors, std::string_view indent);

}  // namespace codonbayes
