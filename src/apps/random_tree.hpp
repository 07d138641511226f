#pragma once

#include <cstdint>
#include <vector>

#include "options/command.hpp"

namespace codonbayes {

/// `--taxa`, and the options of the birth-death process.
[[nodiscard]] std::vector<OptionSpec> with_random_tree_options(std::vector<OptionSpec> first);

/// The inputs of a simulation, on the tree that the request names or else on a random one.
[[nodiscard]] Dataset load_for_simulation(Request& request, std::uint64_t seed);

}  // namespace codonbayes
