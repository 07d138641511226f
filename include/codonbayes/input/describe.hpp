#pragma once

#include <string>

#include "codonbayes/data/dataset.hpp"

namespace codonbayes {

/// What a dataset holds, for people: lines of `Label:` and a value from column 16, each with its line end.
[[nodiscard]] std::string describe(const Dataset& data);

}  // namespace codonbayes
