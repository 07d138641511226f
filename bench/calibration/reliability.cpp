#include "reliability.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace codonbayes {
namespace {

/// Calls `visit(sorting, stated, truth)` twice for each site, with the halves either way round.
void for_both_halves(const Forecasts& sites, const auto& visit) {
  for (const auto& [halves, is_true] : sites) {
    for (const int half : {0, 1}) visit(halves[half], halves[1 - half], is_true ? 1.0 : 0.0);
  }
}

double score(std::span<const Forecasts> replicates, double (*weight)(double)) {
  double sum = 0;
  double squares = 0;
  for (const Forecasts& sites : replicates) {
    double error = 0;
    for_both_halves(sites,
                    [&](double sorting, double stated, double truth) { error += weight(sorting) * (truth - stated); });
    sum += error;
    squares += error * error;
  }
  return squares > 0 ? sum / std::sqrt(squares) : 0;
}

}  // namespace

Reliability test_reliability(std::span<const Forecasts> replicates) {
  const double shift = score(replicates, [](double) { return 1.0; });
  const double spread = score(replicates, [](double probability) { return 0.5 - probability; });
  // The two are correlated, so this is Bonferroni's bound.
  const double larger = std::max(std::abs(shift), std::abs(spread));
  return {shift, spread, std::min(1.0, 2 * std::erfc(larger / std::numbers::sqrt2))};
}

std::string reliability_table(std::span<const Forecasts> replicates) {
  constexpr std::array kEdges{0.0, 0.05, 0.2, 0.5, 0.8, 0.95, 1.0};
  struct Sums {
    double count = 0;
    double stated = 0;
    double truth = 0;
  };
  std::array<Sums, kEdges.size() - 1> ranges{};
  for (const Forecasts& sites : replicates) {
    for_both_halves(sites, [&](double sorting, double stated, double truth) {
      Sums& sums = ranges[std::upper_bound(kEdges.begin() + 1, kEdges.end() - 1, sorting) - kEdges.begin() - 1];
      sums = {sums.count + 1, sums.stated + stated, sums.truth + truth};
    });
  }
  std::string table;
  for (std::size_t range = 0; range < ranges.size(); ++range) {
    const auto [count, stated, truth] = ranges[range];
    if (count == 0) continue;
    table += fmt::format("  {:.2f} to {:.2f}: {:6.0f} sites, stated {:.3f}, true {:.3f}\n", kEdges[range],
                         kEdges[range + 1], count / 2, stated / count, truth / count);
  }
  return table;
}

}  // namespace codonbayes
