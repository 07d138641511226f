#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "codonbayes/diagnostics/criteria.hpp"

namespace codonbayes {

struct Assessed {
  std::string name;
  Convergence convergence;
  Assessment assessment;
};

/// Its name, and its diagnostics beside what is asked of them.
[[nodiscard]] std::string describe(const Assessed& quantity);

/// A line for each of the few that are furthest from passing, and one that counts the other failures. Empty if all
/// pass.
[[nodiscard]] std::string list_shortfalls(std::vector<Assessed> quantities, std::string_view indent);

}  // namespace codonbayes
