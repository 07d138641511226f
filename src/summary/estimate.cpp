#include "estimate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cmath>
#include <limits>

#include "codonbayes/data/text.hpp"
#include "codonbayes/diagnostics/convergence.hpp"

namespace codonbayes {

Estimate estimate_from(std::vector<double> draws) {
  constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
  if (draws.empty() || std::ranges::any_of(draws, [](double draw) { return std::isnan(draw); })) {
    return {kNan, kNan, kNan, kNan, kNan};
  }
  boost::sort::pdqsort(draws.begin(), draws.end());

  // Sums about the median do not cancel, and are exactly 0 for a constant.
  const double median = draws[draws.size() / 2];
  double sum = 0;
  double squares = 0;
  for (const double draw : draws) {
    sum += draw - median;
    squares += (draw - median) * (draw - median);
  }
  const auto count = static_cast<double>(draws.size());
  return {.mean = median + sum / count,
          .sd = std::sqrt((squares - sum * sum / count) / (count - 1)),
          .lower = quantile_of_sorted(draws, 0.025),
          .upper = quantile_of_sorted(draws, 0.975),
          .above_zero = static_cast<double>(draws.end() - std::ranges::upper_bound(draws, 0.0)) / count};
}

std::string rounded(double value) { return std::isnan(value) ? "NA" : fmt::format("{:.8g}", value); }

std::string interval_cells(const Estimate& estimate) {
  return fmt::format("\t{}\t{}\t{}", rounded(estimate.mean), rounded(estimate.lower), rounded(estimate.upper));
}

std::string headings_of(const std::string& name, Cells cells) {
  if (cells == Cells::kExact) return '\t' + tsv_cell(name);
  return fmt::format("\t{}\t{}\t{}", tsv_cell(name), tsv_cell(name + "_q2.5"), tsv_cell(name + "_q97.5"));
}

}  // namespace codonbayes
