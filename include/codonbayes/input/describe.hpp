#pragma once

#include <map>
#include <string>

#include "codonbayes/data/dataset.hpp"

namespace codonbayes {

/// What a dataset holds, for people: lines of `Label:` and a value from column 16, each with its line end.
[[nodiscard]] std::string describe(const Dataset& data);

/// For each class but the background, its branches by their taxa: `2 branches, to ant, bee`.
[[nodiscard]] std::map<int, std::string> describe_marks(const Tree& tree);

}  // namespace codonbayes
