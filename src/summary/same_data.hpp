#pragma once

#include <string_view>

#include "codonbayes/data/dataset.hpp"

namespace codonbayes {

/// The first of "genetic code", "alignment" and "tree topology" in which they differ, or nothing. The order of the
/// sequences, the root and the branch lengths do not count.
[[nodiscard]] std::string_view difference_between(const Dataset& first, const Dataset& second);

}  // namespace codonbayes
