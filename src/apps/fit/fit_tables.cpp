#include "fit_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "codonbayes/data/complete_sites.hpp"
#include "codonbayes/data/text.hpp"
#include "fit_files.hpp"
#include "fit_plan.hpp"

namespace codonbayes {
namespace {

constexpr double kSignificant = 0.05;
constexpr double kProbable = 0.95;

std::string number(double value) { return std::isfinite(value) ? fmt::format("{:.7g}", value) : "NA"; }

/// The heading and then a row for each site, without line ends.
std::vector<std::string> site_rows(std::span<const SiteColumn> columns, const Reference& reference) {
  std::vector rows{fmt::format("site{}", reference.empty() ? "" : kReferenceHeadings)};
  for (const SiteColumn& column : columns) rows.back() += '\t' + column.name;
  for (std::size_t site = 0; site < columns.front().values.size(); ++site) {
    rows.push_back(fmt::format("{}{}", site + 1, reference.empty() ? "" : reference_cells(reference[site])));
    for (const SiteColumn& column : columns) rows.back() += '\t' + number(column.values[site]);
  }
  return rows;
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
  add("AICc", std::isnan(fit.aicc(sites)) ? "NA" : fmt::format("{:.4f}", fit.aicc(sites)));
  add("BIC", fmt::format("{:.4f}", fit.bic(sites)));
  add("converged", fit.converged ? "1" : "0");
  return rows;
}

std::vector<RatioTest> tests_of(const Fit& fit, std::span<const Fit> fits) {
  std::vector<RatioTest> tests = ratio_tests(fits);
  std::erase_if(tests, [&](const RatioTest& test) { return test.alternative != fit.model; });
  return tests;
}

/// Without that of a local clock, which says nothing of sites.
std::vector<RatioTest> of_selection(std::vector<RatioTest> tests) {
  std::erase_if(tests, [](const RatioTest& test) { return test.null.ends_with(kGlobalClock); });
  return tests;
}

/// What a small p rejects, with its verb. Null for a test that needs no such words.
const char* subject_of_clock_test(const RatioTest& test) {
  if (test.alternative.ends_with(kNoClock)) return "The clock is";
  if (test.alternative.ends_with(kNoClockOrAges))
    return "Taken together, the clock and the calibrations' midpoints are";
  return test.alternative == test.null + std::string(kUncalibrated) ? "Given the clock, the calibrations' midpoints are"
                                                                    : nullptr;
}

/// A model has to pass all its tests.
double largest_p(std::span<const RatioTest> tests) { return std::ranges::max(tests, {}, &RatioTest::p).p; }

std::string list_file(const Fit& fit) { return fmt::format("{}/{}", fit.model, kPositiveSitesFile); }

/// For a model that tests each site, by rising p-value.
std::vector<Discovery> tested_discoveries(const Fit& fit, double rate) {
  const std::span<const double> q = column_of(fit, "q_positive");
  std::vector<Discovery> list;
  for (std::size_t site = 0; site < q.size(); ++site) {
    if (q[site] <= rate && column_of(fit, "beta")[site] > column_of(fit, "alpha")[site])
      list.push_back({site, q[site]});
  }
  const std::span<const double> p = column_of(fit, "p");
  std::ranges::stable_sort(list, {}, [&](const Discovery& one) { return p[one.site]; });
  return list;
}

/// Probabilities mean nothing without the model's test, so they make no list without it, and each row has its p-value.
void add_list(const Fit& fit, std::span<const RatioTest> tests, const SummaryOptions& options, Files& files) {
  const std::span<const double> positive = column_of(fit, "p_positive");
  if (!column_of(fit, "q_positive").empty()) {
    files[list_file(fit)] =
        discovery_table(tested_discoveries(fit, options.fdr), site_rows(fit.sites, options.reference));
  } else if (!positive.empty() && !tests.empty()) {
    std::vector<SiteColumn> columns = fit.sites;
    columns.push_back({"test_p", std::vector(positive.size(), largest_p(tests))});
    files[list_file(fit)] = discovery_table(discoveries(positive, options.fdr), site_rows(columns, options.reference));
  }
}

/// Each site as `12` or `12 (K9)`, with its value in a column and the substitutions behind it.
std::string site_lines(const Fit& fit, std::span<const std::size_t> sites, std::string_view column,
                       const Reference& reference) {
  if (sites.empty()) return "";
  std::string text = fmt::format("    {:<14}{:>12}{:>12}{:>15}\n", "site", column, "synonymous", "nonsynonymous");
  for (const std::size_t site : sites) {
    std::string name = std::to_string(site + 1);
    if (!reference.empty() && reference[site])
      name += fmt::format(" ({}{})", reference[site]->letter, reference[site]->position);
    text += fmt::format("    {:<14}{:>#12.3g}{:>12.1f}{:>15.1f}\n", name, column_of(fit, column)[site],
                        column_of(fit, "synonymous")[site], column_of(fit, "nonsynonymous")[site]);
  }
  return text;
}

std::string tested_sites_in_words(const Fit& fit, const SummaryOptions& options) {
  const std::span<const double> q = column_of(fit, "q");
  if (q.empty()) return "";
  int purifying = 0;
  for (std::size_t site = 0; site < q.size(); ++site) {
    if (q[site] <= options.fdr && column_of(fit, "beta")[site] < column_of(fit, "alpha")[site]) ++purifying;
  }
  std::vector<std::size_t> positive;
  for (const Discovery& one : tested_discoveries(fit, options.fdr)) positive.push_back(one.site);
  return fmt::format(
      "\n{} at a false-discovery rate of {:g}: purifying selection at {} of {} sites, and positive selection at {}\n{}",
      fit.model, options.fdr, purifying, q.size(),
      positive.empty() ? "none." : "these:", site_lines(fit, positive, "q_positive", options.reference));
}

/// The sites mean nothing without the test, so they are never printed apart from it.
std::string sites_in_words(const Fit& fit, std::span<const RatioTest> tests, const SummaryOptions& options) {
  const std::span<const double> positive = column_of(fit, "p_positive");
  if (positive.empty()) return "";
  if (tests.empty()) {
    return fmt::format("\n{} was not tested, so no sites are listed: add {} to --model.\n", fit.model,
                       fit.nestings.back().null);
  }
  std::vector<std::size_t> probable;
  for (std::size_t site = 0; site < positive.size(); ++site) {
    if (positive[site] >= kProbable) probable.push_back(site);
  }
  const std::vector<Discovery> list = discoveries(positive, options.fdr);
  std::string text;
  if (largest_p(tests) >= kSignificant && !(probable.empty() && list.empty()))
    text = "  These sites are no evidence without a significant test.\n";
  text += probable.empty() ? fmt::format("  No site has P(omega > 1) of {} or more by BEB.\n", kProbable)
                           : fmt::format("  Sites with P(omega > 1) of {} or more by BEB:\n", kProbable);
  return text + site_lines(fit, probable, "p_positive", options.reference) + "  " +
         discoveries_in_words(list, options.fdr, list_file(fit), "p_positive", positive);
}

}  // namespace

Tree fitted_tree(const Fit& fit, Tree tree) {
  for (int node = 1; node < tree.size(); ++node) tree.nodes[node].length = fit.estimates.lengths[node];
  return tree;
}

Files fit_tables(std::span<const Fit> fits, const Dataset& data, const SummaryOptions& options) {
  Files files{{"fits.tsv", "model\tquantity\tvalue\tstandard_error\n"},
              {"tests.tsv", "null\talternative\tstatistic\tdf\tp\tdistribution\n"}};
  for (const Fit& fit : fits) {
    files["fits.tsv"] += rows_of(fit, sites_with_data(data.alignment).size());
    files[fit.model + "/tree.nwk"] = to_newick(fitted_tree(fit, data.tree)) + '\n';
    add_model_files(fit, data, files);
    if (fit.sites.empty()) continue;
    files[fit.model + "/sites.tsv"] = fmt::format("{}\n", fmt::join(site_rows(fit.sites, options.reference), "\n"));
    add_list(fit, of_selection(tests_of(fit, fits)), options, files);
  }
  for (const RatioTest& test : ratio_tests(fits)) {
    files["tests.tsv"] += fmt::format("{}\t{}\t{}\t{}\t{}\t{}\n", test.null, test.alternative, number(test.statistic),
                                      test.degrees, number(test.p), distribution_of(test));
  }
  return files;
}

std::string fit_list(std::span<const Fit> fits) {
  std::string text = fmt::format("{:<20}{:>14}{:>12}{:>14}\n", "model", "lnL", "parameters", "AIC");
  for (const Fit& fit : fits)
    text += fmt::format("{:<20}{:>14.3f}{:>12}{:>14.2f}\n", fit.model, fit.log_likelihood, fit.parameters(), fit.aic());
  return text;
}

std::string test_report(std::span<const Fit> fits, const SummaryOptions& options) {
  std::string text;
  for (const Fit& fit : fits) {
    const std::vector<RatioTest> tests = tests_of(fit, fits);
    if (!tests.empty()) text += '\n';
    for (const RatioTest& test : tests) {
      text += fmt::format("{} against {}: statistic {:.2f}, df {}, p = {:.3g}, {}significant at {}\n", test.alternative,
                          test.null, test.statistic, test.degrees, test.p, test.p < kSignificant ? "" : "not ",
                          kSignificant);
      if (const char* subject = subject_of_clock_test(test))
        text += fmt::format("  {} {}rejected.\n", subject, test.p < kSignificant ? "" : "not ");
    }
    text += sites_in_words(fit, of_selection(tests), options) + tested_sites_in_words(fit, options);
  }
  return text;
}

}  // namespace codonbayes
