#include "verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "codonbayes/diagnostics/criteria.hpp"

namespace codonbayes {
namespace {

constexpr std::size_t kMostListed = 8;

struct Assessed {
  const std::string* name;
  double r_hat;
  double ess;
  Assessment assessment;
};

/// The monitored quantities that vary, the furthest from the criteria first.
std::vector<Assessed> assess_all(const Posterior& posterior, std::span<const ParameterSummary> summaries) {
  std::vector<Assessed> all;
  for (const auto& [parameter, estimate, convergence, standard_error] : summaries) {
    const Monitor monitor = parameter.in_state ? Monitor::kNone : posterior.schema.draw[parameter.variable].monitor;
    if (monitor == Monitor::kNone || convergence.constant) continue;
    all.push_back({&parameter.name, convergence.r_hat, std::min(convergence.ess_bulk, convergence.ess_tail),
                   assess(monitor, convergence, posterior.target_ess)});
  }
  std::ranges::stable_sort(all, std::greater(), [](const Assessed& one) { return one.assessment.shortfall; });
  return all;
}

std::string describe(const Assessed& one) {
  return fmt::format("{}: R-hat {:.3f} (limit {}), ESS {:.0f} (target {:g})", *one.name, one.r_hat,
                     one.assessment.max_r_hat, std::floor(one.ess), one.assessment.min_ess);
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
    if (!all.empty()) text += fmt::format("The nearest to failing is {}.\n", describe(all.front()));
    return {true, text};
  }

  std::string text =
      fmt::format("Not converged: in {}, {} of {} monitored quantities fall short.\n", basis, failing, all.size());
  for (const Assessed& one : std::span(all).first(std::min(failing, kMostListed))) text += "  " + describe(one) + '\n';
  if (failing > kMostListed) text += fmt::format("  and {} more in parameters.tsv\n", failing - kMostListed);
  return {false, text + remedy};
}

}  // namespace codonbayes
