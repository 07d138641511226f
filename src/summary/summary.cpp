#include "codonbayes/summary/summary.hpp"

#include <fmt/format.h>

#include "codonbayes/core/distinct_names.hpp"
#include "codonbayes/data/text.hpp"
#include "draw_tables.hpp"
#include "nexus_tree.hpp"
#include "parameters.hpp"
#include "site_tables.hpp"
#include "trace.hpp"
#include "verdict.hpp"

namespace codonbayes {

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
