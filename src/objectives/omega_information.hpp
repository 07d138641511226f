#pragma once

#include <span>

#include "codonbayes/process/neutral_rates.hpp"

// Roughly what one site can tell of the difference between two nearby processes: the Fisher information times the
// square of the step, if its substitutions could be counted. Only the speed of a fit depends on these.
// `class_lengths` is the sum of the lengths in each class of branches.

namespace codonbayes {

[[nodiscard]] double squared_distance(const NeutralRates& first, const NeutralRates& second, const ClassTable& classes,
                                      std::span<const double> class_lengths);

[[nodiscard]] double squared_distance(const ClassTable& first, const ClassTable& second, const NeutralRates& rates,
                                      std::span<const double> class_lengths);

}  // namespace codonbayes
