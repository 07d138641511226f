#include "fit_ranking.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "codonbayes/data/text.hpp"

namespace codonbayes {
namespace {

/// An information criterion, by fit. A fit that has no value has no weight.
struct Criterion {
  const char* name;
  std::vector<double> values = {};
  std::vector<double> weights = {};
  std::vector<std::size_t> order = {};

  void rank() {
    std::ranges::replace_if(
        values, [](double value) { return std::isnan(value); }, HUGE_VAL);
    order.resize(values.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t fit) { return values[fit]; });
    for (const double value : values) weights.push_back(std::exp((values[order[0]] - value) / 2));
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (double& weight : weights) weight /= total;
  }
};

/// BIC is the last.
std::array<Criterion, 3> criteria_of(std::span<const Fit> fits, std::size_t sites) {
  std::array<Criterion, 3> criteria{{{"AIC"}, {"AICc"}, {"BIC"}}};
  for (const Fit& fit : fits) {
    criteria[0].values.push_back(fit.aic());
    criteria[1].values.push_back(fit.aicc(sites));
    criteria[2].values.push_back(fit.bic(sites));
  }
  for (Criterion& criterion : criteria) criterion.rank();
  return criteria;
}

std::string with_decimals(double value, int decimals) {
  return std::isfinite(value) ? fmt::format("{:.{}f}", value, decimals) : "NA";
}

}  // namespace

std::size_t best_fit(std::span<const Fit> fits, std::size_t sites) { return criteria_of(fits, sites).back().order[0]; }

std::string ranking_table(std::span<const Fit> fits, std::span<const FitJob> jobs, std::size_t sites) {
  const auto criteria = criteria_of(fits, sites);
  std::string table = "model\tlnL\tparameters";
  for (const Criterion& criterion : criteria) table += fmt::format("\t{0}\t{0}_weight", criterion.name);
  table += "\toptions\n";
  for (const std::size_t place : criteria.back().order) {
    table += fmt::format("{}\t{:.6f}\t{}", fits[place].model, fits[place].log_likelihood, fits[place].parameters());
    for (const Criterion& criterion : criteria)
      table += '\t' + with_decimals(criterion.values[place], 4) + '\t' + with_decimals(criterion.weights[place], 6);
    // The command comes first, since a spreadsheet would take a leading dash for a formula.
    table += '\t' + tsv_cell(jobs[place].options.empty() ? "" : "fit " + jobs[place].options) + '\n';
  }
  return table;
}

std::string ranking_report(std::span<const Fit> fits, std::span<const FitJob> jobs, std::size_t sites) {
  constexpr std::size_t kShown = 10;
  const auto criteria = criteria_of(fits, sites);
  std::string text = fmt::format("{:<20}{:>13}{:>11}", "model", "lnL", "parameters");
  for (const Criterion& criterion : criteria) text += fmt::format("{:>12}{:>7}", criterion.name, "weight");
  for (const std::size_t place : std::span(criteria.back().order).first(std::min(kShown, fits.size()))) {
    text +=
        fmt::format("\n{:<20}{:>13.3f}{:>11}", fits[place].model, fits[place].log_likelihood, fits[place].parameters());
    for (const Criterion& criterion : criteria)
      text += fmt::format("{:>12}{:>7}", with_decimals(criterion.values[place], 2),
                          with_decimals(criterion.weights[place], 3));
  }
  text += fits.size() > kShown ? fmt::format("\nranking.tsv has all {}.\n\n", fits.size()) : "\n\n";
  for (const Criterion& criterion : criteria) {
    const std::size_t best = criterion.order[0];
    if (std::isinf(criterion.values[best])) continue;
    text += fmt::format("Best by {}: {}{}\n", criterion.name, fits[best].model,
                        jobs[best].options.empty() ? "" : fmt::format(" ({})", jobs[best].options));
  }
  return text;
}

}  // namespace codonbayes
