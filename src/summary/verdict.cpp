#include "verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>

#include "chain_checks.hpp"

namespace codonbayes {
namespace {

Assessed assessed(const Posterior& posterior, const ParameterSummary& summary) {
  const Monitor monitor = posterior.schema.draw[summary.parameter.variable].monitor;
  return {summary.parameter.name, summary.convergence, assess(monitor, summary.convergence, posterior.target_ess)};
}

/// The monitored quantities that vary, the furthest from passing first.
std::vector<ParameterSummary> monitored(const Posterior& posterior, std::span<const ParameterSummary> summaries) {
  std::multimap<double, const ParameterSummary*, std::greater<>> by_shortfall;
  for (const ParameterSummary& one : summaries) {
    if (one.parameter.in_state || one.convergence.constant) continue;
    const Variable& variable = posterior.schema.draw[one.parameter.variable];
    if (variable.monitor == Monitor::kNone || posterior.schema.is_mirror(variable, one.parameter.element)) continue;
    by_shortfall.emplace(assessed(posterior, one).assessment.shortfall, &one);
  }
  std::vector<ParameterSummary> all;
  all.reserve(by_shortfall.size());
  for (const auto& one : by_shortfall) all.push_back(*one.second);
  return all;
}

std::string describe(const ProfileAgreement& profiles, std::string_view indent) {
  if (profiles.r_hat.empty()) return {};
  return fmt::format(
      "{}Site profiles: R-hat is above {:g} at {} of {} sites (limit {:g}%); the worst is {:.3f}, at site {}.\n",
      indent, kMaxProfileRHat, profiles.apart, profiles.r_hat.size(), 100 * kMaxShareOfSitesApart,
      profiles.r_hat[profiles.worst], profiles.worst + 1);
}

std::string describe(const StuckChain& stuck) {
  return fmt::format("  Chain {} looks stuck: its {} {}.\n", stuck.chain + 1, stuck.quantity,
                     stuck.frozen ? "has not moved in its second half" : "stays away from the others, which agree");
}

std::string remedy(double target_ess) {
  return fmt::format(
      "Do not rely on the results yet. Extend the run with 'codonbayes resume RUN.h5 --target-ess {:g}'.\n",
      target_ess);
}

/// A target that the run has yet to reach. The stopping rule does not see the profiles, so it may have met its own.
double higher_target(const Posterior& posterior, std::span<const ParameterSummary> all) {
  double reached = 0;
  if (!all.empty()) {
    const auto ess_of = [&](const ParameterSummary& one) {
      const double ess = std::min(one.convergence.ess_bulk, one.convergence.ess_tail);
      return ess * posterior.target_ess / assessed(posterior, one).assessment.min_ess;
    };
    reached = ess_of(*std::ranges::min_element(all, {}, ess_of));
  }
  return 100 * std::ceil(2 * std::max(reached, posterior.target_ess) / 100);
}

}  // namespace

Verdict judge(const Posterior& posterior) { return judge(posterior, summarize_parameters(posterior)); }

Verdict judge(const Posterior& posterior, std::span<const ParameterSummary> summaries) {
  if (std::ranges::min(posterior.draws) < kMinimumDraws) {
    return {false, fmt::format("Not converged: chains of fewer than {} draws cannot be judged.\n{}", kMinimumDraws,
                               remedy(posterior.target_ess))};
  }

  const std::vector<ParameterSummary> all = monitored(posterior, summaries);
  Verdict verdict;
  auto& [converged, text, failing, probabilities, profiles, stuck] = verdict;
  for (const ParameterSummary& summary : all) {
    if (Assessed one = assessed(posterior, summary); !one.assessment.passes()) failing.push_back(std::move(one));
  }
  probabilities = probability_errors(posterior.schema, posterior.chains);
  profiles = profile_agreement(posterior);
  stuck = stuck_chains(posterior, std::span(all).first(failing.size()));
  const bool would_stop = failing.empty() && probabilities.passes();
  converged = would_stop && profiles.passes();

  const std::string basis =
      fmt::format("{} draws of {} chain{}", std::reduce(posterior.draws.begin(), posterior.draws.end()),
                  posterior.chains.size(), posterior.chains.size() == 1 ? "" : "s");
  if (converged) {
    text = fmt::format("Converged: in {}, all {} monitored quantities meet the criteria.\n", basis, all.size());
    if (!all.empty())
      text += fmt::format("The nearest to failing is {}.\n", describe(assessed(posterior, all.front())));
    text += describe(probabilities, "") + describe(profiles, "");
    return verdict;
  }

  const std::string what = !failing.empty() ? fmt::format("{} of {} monitored quantities", failing.size(), all.size())
                           : would_stop     ? "only the site profiles"
                           : profiles.passes() ? "only the site probabilities"
                                               : "the site probabilities and profiles";
  text = fmt::format("Not converged: in {}, {} fall short.\n", basis, what) + list_shortfalls(failing, "  ") +
         describe(probabilities, "  ") + (profiles.passes() ? "" : describe(profiles, "  "));
  for (const StuckChain& one : stuck) text += describe(one);
  if (!stuck.empty()) text += "  If a chain stays stuck in a longer run, start again with another --seed.\n";
  text += remedy(would_stop ? higher_target(posterior, all) : posterior.target_ess);
  return verdict;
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
