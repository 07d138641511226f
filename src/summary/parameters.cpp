#include "parameters.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "codonbayes/data/text.hpp"
#include "codonbayes/numeric/parallel.hpp"

namespace codonbayes {
ChainDraws draws_of(const Posterior& posterior, const Parameter& parameter) {
  ChainDraws draws(posterior.chains.size());
  for (std::size_t chain = 0; chain < draws.size(); ++chain) {
    const ChainOutput& output = posterior.chains[chain];
    if (parameter.in_state) {
      for (const Values& state : output.states) draws[chain].push_back(state[parameter.variable].front());
      continue;
    }
    const std::vector<double>& values = output.draws[parameter.variable];
    const std::size_t stride = values.size() / posterior.draws[chain];
    for (std::size_t at = parameter.element; at < values.size(); at += stride) draws[chain].push_back(values[at]);
  }
  return draws;
}

std::vector<double> concatenated(const ChainDraws& draws) {
  std::vector<double> pooled;
  for (const auto& chain : draws) pooled.insert(pooled.end(), chain.begin(), chain.end());
  return pooled;
}

ParameterSummary summarize_draws(const Parameter& parameter, ChainDraws draws) {
  const Estimate estimate = estimate_from(concatenated(draws));
  const auto shortest = std::ssize(*std::ranges::min_element(draws, {}, &std::vector<double>::size));
  for (auto& chain : draws) chain.erase(chain.begin(), chain.end() - shortest);
  return {parameter, estimate, diagnose(draws), mean_standard_error(draws)};
}

std::vector<Parameter> list_parameters(const Schema& schema) {
  std::vector<Parameter> parameters;
  for (std::size_t variable = 0; variable < schema.draw.size(); ++variable) {
    std::size_t element = 0;
    for (auto& name : schema.element_names(schema.draw[variable])) {
      parameters.push_back({.name = std::move(name), .variable = variable, .element = element++});
    }
  }
  for (std::size_t variable = 0; variable < schema.state.size(); ++variable) {
    if (!schema.state[variable].dimensions.empty()) continue;
    parameters.push_back({.name = schema.state[variable].name, .in_state = true, .variable = variable});
  }
  return parameters;
}

std::vector<ParameterSummary> summarize_parameters(const Posterior& posterior) {
  const std::vector<Parameter> parameters = list_parameters(posterior.schema);
  std::vector<ParameterSummary> summaries(parameters.size());
  parallel_for(parameters.size(), [&](std::size_t row) {
    summaries[row] = summarize_draws(parameters[row], draws_of(posterior, parameters[row]));
  });
  return summaries;
}

std::string parameter_table(std::span<const ParameterSummary> summaries) {
  std::string table = "parameter\tmean\tsd\tq2.5\tq97.5\tess_bulk\tess_tail\tr_hat\tmcse\n";
  for (const auto& [parameter, estimate, convergence, standard_error] : summaries) {
    table += tsv_cell(parameter.name);
    for (const double value : {estimate.mean, estimate.sd, estimate.lower, estimate.upper, convergence.ess_bulk,
                               convergence.ess_tail, convergence.r_hat, standard_error}) {
      table += '\t' + rounded(value);
    }
    table += '\n';
  }
  return table;
}

}  // namespace codonbayes
