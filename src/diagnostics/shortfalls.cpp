#include "codonbayes/diagnostics/shortfalls.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>

namespace codonbayes {

std::string describe(const Assessed& quantity) {
  const auto& [name, convergence, assessment] = quantity;
  const double ess = std::fmin(convergence.ess_bulk, convergence.ess_tail);
  if (!std::isfinite(convergence.r_hat + ess)) return name + ": its chains are stuck apart, or a draw is not finite";
  return fmt::format("{}: R-hat {:.3f} (limit {:g}), ESS {:.0f} (target {:g})", name, convergence.r_hat,
                     assessment.max_r_hat, std::floor(ess), assessment.min_ess);
}

std::string list_shortfalls(std::vector<Assessed> quantities, std::string_view indent) {
  constexpr std::size_t kMostListed = 10;
  std::erase_if(quantities, [](const Assessed& one) { return one.assessment.passes(); });
  std::ranges::stable_sort(quantities, std::greater(), [](const Assessed& one) { return one.assessment.shortfall; });
  std::string text;
  for (std::size_t place = 0; place < std::min(quantities.size(), kMostListed); ++place) {
    text += fmt::format("{}{}\n", indent, describe(quantities[place]));
  }
  if (quantities.size() > kMostListed) text += fmt::format("{}and {} more\n", indent, quantities.size() - kMostListed);
  return text;
}

}  // namespace codonbayes
