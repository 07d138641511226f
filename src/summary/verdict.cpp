#include "verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "codonbayes/diagnostics/shortfalls.hpp"

namespace codonbayes {
namespace {

/// The monitored quantities that vary.
std::vector<Assessed> assess_all(const Posterior& posterior, std::span<const ParameterSummary> summaries) {
  std::vector<Assessed> all;
  for (const auto& [parameter, estimate, convergence, standard_error] : summaries) {
    const Monitor monitor = parameter.in_state ? Monitor::kNone : posterior.schema.draw[parameter.variable].monitor;
    if (monitor == Monitor::kNone || convergence.constant) continue;
    all.push_back({parameter.name, convergence, assess(monitor, convergence, posterior.target_ess)});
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
  if (failing == 0) {
    std::string text =
        fmt::format("Converged: in {}, all {} monitored quantities meet the criteria.\n", basis, all.size());
    const auto nearest =
        std::ranges::max_element(all, {}, [](const Assessed& one) { return one.assessment.shortfall; });
    if (nearest != all.end()) text += fmt::format("The nearest to failing is {}.\n", describe(*nearest));
    return {true, text};
  }

  return {false, fmt::format("Not converged: in {}, {} of {} monitored quantities fall short.\n{}{}", basis, failing,
                             all.size(), list_shortfalls(all, "  "), remedy)};
}

}  // namespace codonbayes
