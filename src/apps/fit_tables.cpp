#include "fit_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "codonbayes/data/text.hpp"

namespace codonbayes {
namespace {

constexpr double kSignificant = 0.05;
constexpr double kProbable = 0.95;

std::string number(double value) { return std::isfinite(value) ? fmt::format("{:.7g}", value) : "NA"; }

std::string site_table(std::span<const SiteColumn> columns, const Reference& reference) {
  std::string text = fmt::format("site{}", reference.empty() ? "" : kReferenceHeadings);
  for (const SiteColumn& column : columns) text += '\t' + column.name;
  for (std::size_t site = 0; site < columns.front().values.size(); ++site) {
    text += fmt::format("\n{}{}", site + 1, reference.empty() ? "" : reference_cells(reference[site]));
    for (const SiteColumn& column : columns) text += '\t' + number(column.values[site]);
  }
  return text + '\n';
}

/// A line of a list: the site as `12` or `12 (K9)`, and a value.
std::string site_line(std::size_t site, double value, const Reference& reference) {
  std::string name = std::to_string(site + 1);
  if (!reference.empty() && reference[site])
    name += fmt::format(" ({}{})", reference[site]->letter, reference[site]->position);
  return fmt::format("    {:<14} {:.3g}\n", name, value);
}

/// Empty if the model has no such column.
std::span<const double> column_of(const Fit& fit, std::string_view name) {
  const auto column = std::ranges::find(fit.sites, name, &SiteColumn::name);
  return column == fit.sites.end() ? std::span<const double>() : column->values;
}

std::string distribution_of(const RatioTest& test) {
  const std::string whole = fmt::format("chi2({})", test.degrees);
  return test.on_boundary ? fmt::format("0.5*chi2({})+0.5*{}", test.degrees - 1, whole) : whole;
}

std::string rows_of(const Fit& fit, std::size_t sites) {
  std::string rows;
  const auto add = [&](std::string_view name, const std::string& value, double error = NAN) {
    rows += fmt::format("{}\t{}\t{}\t{}\n", fit.model, tsv_cell(name), value, number(error));
  };
  add("lnL", fmt::format("{:.6f}", fit.log_likelihood));
  for (std::size_t place = 0; place < fit.quantities.size(); ++place) {
    add(fit.quantities[place].name, number(fit.quantities[place].value), fit.standard_errors[place]);
  }
  add("parameters", std::to_string(fit.parameters()));
  add("AIC", fmt::format("{:.4f}", fit.aic()));
  add("BIC", fmt::format("{:.4f}", fit.bic(sites)));
  add("converged", fit.converged ? "1" : "0");
  return rows;
}

/// For a model that tests each site.
std::string discoveries_in_words(const Fit& fit, const Reference& reference) {
  const std::span<const double> q = column_of(fit, "q");
  if (q.empty()) return "";
  std::string positive;
  int purifying = 0;
  for (std::size_t site = 0; site < q.size(); ++site) {
    if (q[site] > kSignificant) continue;
    if (column_of(fit, "beta")[site] > column_of(fit, "alpha")[site]) {
      positive += site_line(site, q[site], reference);
    } else {
      ++purifying;
    }
  }
  return fmt::format(
      "\n{} at a false-discovery rate of {}: purifying selection at {} of {} sites, and positive selection at {}\n{}",
      fit.model, kSignificant, purifying, q.size(), positive.empty() ? "none." : "these (site, q):", positive);
}

/// The sites mean nothing without the test, so they are never printed apart from it.
std::string sites_in_words(const Fit& fit, std::span<const RatioTest> tests, const Reference& reference) {
  const std::span<const double> positive = column_of(fit, "p_positive");
  if (positive.empty()) return "";
  if (tests.empty()) {
    return fmt::format("\n{} was not tested, so no sites are listed: add {} to --model.\n", fit.model,
                       fit.nestings.back().null);
  }
  std::string sites;
  for (std::size_t site = 0; site < positive.size(); ++site) {
    if (positive[site] >= kProbable) sites += site_line(site, positive[site], reference);
  }
  if (sites.empty()) return fmt::format("  No site has P(omega > 1) of {} or more by BEB.\n", kProbable);
  const bool passed = std::ranges::all_of(tests, [](const RatioTest& test) { return test.p < kSignificant; });
  return fmt::format("  Sites with P(omega > 1) of {} or more by BEB{}:\n{}", kProbable,
                     passed ? "" : ", which are no evidence without a significant test", sites);
}

}  // namespace

Files fit_tables(std::span<const Fit> fits, const Dataset& data, const Reference& reference) {
  Files files{{"fits.tsv", "model\tquantity\tvalue\tstandard_error\n"},
              {"tests.tsv", "null\talternative\tstatistic\tdf\tp\tdistribution\n"}};
  for (const Fit& fit : fits) {
    files["fits.tsv"] += rows_of(fit, data.alignment.sites);
    Tree tree = data.tree;
    for (int node = 1; node < tree.size(); ++node) tree.nodes[node].length = fit.estimates.lengths[node];
    files[fit.model + "/tree.nwk"] = to_newick(tree) + '\n';
    if (!fit.sites.empty()) files[fit.model + "/sites.tsv"] = site_table(fit.sites, reference);
  }
  for (const RatioTest& test : ratio_tests(fits)) {
    files["tests.tsv"] += fmt::format("{}\t{}\t{}\t{}\t{}\t{}\n", test.null, test.alternative, number(test.statistic),
                                      test.degrees, number(test.p), distribution_of(test));
  }
  return files;
}

std::string fit_report(std::span<const Fit> fits, const Reference& reference) {
  std::string text = fmt::format("{:<20}{:>14}{:>12}{:>14}\n", "model", "lnL", "parameters", "AIC");
  for (const Fit& fit : fits)
    text += fmt::format("{:<20}{:>14.3f}{:>12}{:>14.2f}\n", fit.model, fit.log_likelihood, fit.parameters(), fit.aic());
  for (const Fit& fit : fits) {
    std::vector<RatioTest> tests = ratio_tests(fits);
    std::erase_if(tests, [&](const RatioTest& test) { return test.alternative != fit.model; });
    if (!tests.empty()) text += '\n';
    for (const RatioTest& test : tests) {
      text += fmt::format("{} against {}: statistic {:.2f}, df {}, p = {:.3g}, {}significant at {}\n", test.alternative,
                          test.null, test.statistic, test.degrees, test.p, test.p < kSignificant ? "" : "not ",
                          kSignificant);
    }
    text += sites_in_words(fit, tests, reference) + discoveries_in_words(fit, reference);
  }
  return text;
}

}  // namespace codonbayes
