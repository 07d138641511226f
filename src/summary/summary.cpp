#include "codonbayes/summary/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "codonbayes/core/distinct_names.hpp"
#include "codonbayes/data/text.hpp"
#include "codonbayes/summary/gene_table.hpp"
#include "draw_tables.hpp"
#include "nexus_tree.hpp"
#include "parameters.hpp"
#include "site_tables.hpp"
#include "trace.hpp"
#include "verdict.hpp"

namespace codonbayes {
namespace {

/// Convergence, and the headline quantities but for the mutation parameters.
Facts headline_of(const Posterior& posterior, std::span<const ParameterSummary> parameters, const Summary& summary) {
  double r_hat = NAN;
  double ess = NAN;
  Facts estimates;
  for (const auto& [parameter, estimate, convergence, standard_error] : parameters) {
    // Where sites differ, the question for the gene is not whether their mean is above 1.
    if (parameter.name == "p_positive" && summary.results.files.contains("positive_sites.tsv"))
      estimates.emplace_back(std::string("selection") + kProbabilityEnding, rounded(estimate.mean));
    if (parameter.in_state || convergence.constant) continue;
    const Variable& variable = posterior.schema.draw[parameter.variable];
    if (variable.monitor != Monitor::kHeadline || posterior.schema.is_mirror(variable, parameter.element)) continue;
    r_hat = std::fmax(r_hat, convergence.r_hat);
    ess = std::fmin(ess, std::fmin(convergence.ess_bulk, convergence.ess_tail));
    if (!variable.dimensions.empty() && variable.dimensions.front().starts_with("nucleotide")) continue;
    const std::string& name = parameter.name;
    estimates.emplace_back(name, rounded(estimate.mean));
    estimates.emplace_back(name + "_q2.5", rounded(estimate.lower));
    estimates.emplace_back(name + "_q97.5", rounded(estimate.upper));
    if (name != "omega" && name != "omega_star") continue;
    const std::vector<double> draws = concatenated(draws_of(posterior, parameter));
    const auto above = static_cast<double>(std::ranges::count_if(draws, [](double draw) { return draw > 1; }));
    estimates.emplace_back(name + kProbabilityEnding, rounded(above / static_cast<double>(draws.size())));
  }
  Facts cells{{"converged", summary.verdict.converged ? "yes" : "no"},
              {"r_hat", rounded(r_hat)},
              {"ess", rounded(ess)},
              {"draws", std::to_string(posterior.draws.front())},
              {"seed", std::to_string(posterior.seeds.front())}};
  cells.insert(cells.end(), estimates.begin(), estimates.end());
  if (const auto list = summary.results.files.find("positive_sites.tsv"); list != summary.results.files.end()) {
    cells.emplace_back("positive_sites", std::to_string(std::ranges::count(list->second, '\n') - 1));
  }
  return cells;
}

}  // namespace

Summary summarize(const Posterior& posterior, const SummaryOptions& options) {
  const std::vector<ParameterSummary> parameters = summarize_parameters(posterior);
  DrawEstimates draws(posterior.schema.draw.size());
  for (const ParameterSummary& one : parameters) {
    if (!one.parameter.in_state) draws[one.parameter.variable].push_back(one.estimate);
  }

  Summary summary{.results = {}, .verdict = judge(posterior, parameters)};
  auto& [files, fingerprint, facts] = summary.results;
  SiteTables sites = site_tables(posterior.schema, posterior.states(), Cells::kEstimates, options);
  summary.findings = std::move(sites.findings);
  files = std::move(sites.files);
  files.merge(draw_tables(posterior.schema, draws, Cells::kEstimates));
  if (!posterior.schema.tree.empty()) files["tree.nexus"] = nexus_tree(posterior.schema, draws);
  files["parameters.tsv"] = parameter_table(parameters);
  files["trace.log"] = trace_log(posterior);

  fingerprint = fingerprint_of(posterior.analysis);
  facts = facts_of(posterior, summary.verdict);
  summary.headline = headline_of(posterior, parameters, summary);
  return summary;
}

Files tabulate_values(const Sampler& sampler) {
  const Schema schema = with_distinct_labels(sampler.schema());
  DrawEstimates draws(schema.draw.size());
  const Values draw = sampler.draw();
  const Values state = sampler.state();
  std::string table = "parameter\tvalue\n";
  for (const auto& [name, in_state, variable, element] : list_parameters(schema)) {
    table += fmt::format("{}\t{}\n", tsv_cell(name), (in_state ? state : draw)[variable][element]);
    if (!in_state) draws[variable].push_back(estimate_from({draw[variable][element]}));
  }
  Files files = site_tables(schema, std::vector{&state}, Cells::kExact).files;
  files.merge(draw_tables(schema, draws, Cells::kExact));
  files["parameters.tsv"] = std::move(table);
  return files;
}

}  // namespace codonbayes
