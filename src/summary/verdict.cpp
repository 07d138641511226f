#include "verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "codonbayes/diagnostics/probabilities.hpp"
#include "codonbayes/diagnostics/shortfalls.hpp"

namespace codonbayes {
namespace {

/// The monitored quantities that vary.
std::vector<Assessed> assess_all(const Posterior& posterior, std::span<const ParameterSummary> summaries) {
  std::vector<Assessed> all;
  for (const auto& [parameter, estimate, convergence, standard_error] : summaries) {
    if (parameter.in_state || convergence.constant) continue;
    const Variable& variable = posterior.schema.draw[parameter.variable];
    if (variable.monitor == Monitor::kNone || posterior.schema.is_mirror(variable, parameter.element)) continue;
    all.push_back({parameter.name, convergence, assess(variable.monitor, convergence, posterior.target_ess)});
  }
  return all;
}

}  // namespace

Verdict judge(const Posterior& posterior, std::span<const ParameterSummary> summaries) {
  const std::string remedy =
      "Do not rely on the results yet. Extend the run with 'codonbayes resume RUN.h5 --target-ess " +
      fmt::format("{:g}'.\n", posterior.target_ess);
  if (std::ranges::min(posterior.draws) < kMinimumDraws) {
    return {false,
            fmt::format("Not converged: chains of fewer than {} draws cannot be judged.\n{}", kMinimumDraws, remedy)};
  }

  const std::vector<Assessed> all = assess_all(posterior, summaries);
  const std::string basis =
      fmt::format("{} draws of {} chain{}", std::reduce(posterior.draws.begin(), posterior.draws.end()),
                  posterior.chains.size(), posterior.chains.size() == 1 ? "" : "s");
  const std::size_t failing = std::ranges::count_if(all, [](const Assessed& one) { return !one.assessment.passes(); });
  const ProbabilityErrors errors = probability_errors(posterior.schema, posterior.chains);
  if (failing == 0 && !errors.passes()) {
    return {false, fmt::format("Not converged: in {}, only the site probabilities fall short.\n{}{}", basis,
                               describe(errors, "  "), remedy)};
  }
  if (failing == 0) {
    std::string text =
        fmt::format("Converged: in {}, all {} monitored quantities meet the criteria.\n", basis, all.size());
    const auto nearest =
        std::ranges::max_element(all, {}, [](const Assessed& one) { return one.assessment.shortfall; });
    if (nearest != all.end()) text += fmt::format("The nearest to failing is {}.\n", describe(*nearest));
    return {true, text + describe(errors, "")};
  }

  return {false, fmt::format("Not converged: in {}, {} of {} monitored quantities fall short.\n{}{}", basis, failing,
                             all.size(), list_shortfalls(all, "  ") + describe(errors, "  "), remedy)};
}

Facts facts_of(const Posterior& posterior, const Verdict& verdict) {
  Facts facts;
  if (const auto model = posterior.analysis.find("model"); model != posterior.analysis.end())
    facts.emplace_back(*model);
  for (const std::uint64_t seed : posterior.seeds) facts.emplace_back("seed", std::to_string(seed));
  facts.emplace_back("chains", std::to_string(posterior.chains.size()));
  facts.emplace_back("draws", std::to_string(std::reduce(posterior.draws.begin(), posterior.draws.end())));
  facts.emplace_back("states", std::to_string(posterior.states().size()));
  facts.emplace_back("converged", verdict.converged ? "yes" : "no");
  return facts;
}

}  // namespace codonbayes
