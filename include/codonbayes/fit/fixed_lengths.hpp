#pragma once

#include <memory>
#include <vector>

#include "codonbayes/core/objective.hpp"

namespace codonbayes {

/// The same objective without the coordinates of its branch lengths, which are held at `lengths`, by node. It must have
/// no clock.
[[nodiscard]] std::unique_ptr<Objective> with_fixed_lengths(std::unique_ptr<Objective> whole,
                                                            const std::vector<double>& lengths);

}  // namespace codonbayes
