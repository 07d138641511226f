#include "chain_checks.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "codonbayes/core/site_variable.hpp"
#include "codonbayes/numeric/parallel.hpp"

namespace codonbayes {
namespace {

/// `parts` are at least two runs of states, all of one length.
double profile_r_hat(const SiteVariable& variable, std::span<const std::span<const Values>> parts, std::size_t site) {
  // Sums about one of the profiles are exactly 0 if it never changes.
  const std::span<const double> origin = variable.row(parts.front().front(), site);
  const auto length = static_cast<double>(parts.front().size());
  const auto count = static_cast<double>(parts.size());
  std::vector<double> totals(origin.size());
  std::vector<double> squares(origin.size());
  std::vector<double> sums(origin.size());
  double squared_means = 0;
  for (const std::span<const Values> part : parts) {
    std::ranges::fill(sums, 0);
    for (const Values& state : part) {
      const std::span<const double> row = variable.row(state, site);
      for (std::size_t at = 0; at < row.size(); ++at) {
        sums[at] += row[at] - origin[at];
        squares[at] += (row[at] - origin[at]) * (row[at] - origin[at]);
      }
    }
    for (std::size_t at = 0; at < sums.size(); ++at) {
      totals[at] += sums[at] / length;
      squared_means += sums[at] * sums[at] / (length * length);
    }
  }
  double within = -length * squared_means;
  double between = squared_means;
  for (std::size_t at = 0; at < totals.size(); ++at) {
    within += squares[at];
    between -= totals[at] * totals[at] / count;
  }
  if (between <= 0) return 1;
  within = std::max(within, 0.0) / (count * (length - 1));
  return std::sqrt((length - 1) / length + between / (count - 1) / within);
}

bool is_frozen(const std::vector<double>& chain) {
  return std::adjacent_find(chain.begin() + std::ssize(chain) / 2, chain.end(), std::not_equal_to()) == chain.end();
}

/// Whether the chain's median is outside the 95% interval of the others, and they agree.
bool is_apart(ChainDraws draws, std::size_t chain) {
  constexpr double kAgreeing = 1.05;
  if (draws.size() < 3) return false;  // Of two, either may be the one.
  std::vector<double> own = std::move(draws[chain]);
  draws.erase(draws.begin() + static_cast<std::ptrdiff_t>(chain));
  const ParameterSummary others = summarize_draws({}, std::move(draws));
  if (!(others.convergence.r_hat <= kAgreeing)) return false;
  const auto below = std::ranges::count_if(own, [&](double draw) { return draw < others.estimate.lower; });
  const auto above = std::ranges::count_if(own, [&](double draw) { return draw > others.estimate.upper; });
  return 2 * std::max(below, above) > std::ssize(own);
}

}  // namespace

ProfileAgreement profile_agreement(const Posterior& posterior) {
  const std::vector<Variable>& list = posterior.schema.state;
  const auto profiles = std::ranges::find(list, "profiles", &Variable::table);
  std::size_t length = posterior.chains.front().states.size();
  for (const ChainOutput& chain : posterior.chains) length = std::min(length, chain.states.size());
  if (profiles == list.end() || length < kMinimumDraws) return {};

  std::vector<std::span<const Values>> halves;
  for (const ChainOutput& chain : posterior.chains) {
    const std::span<const Values> last = std::span(chain.states).last(length);
    halves.insert(halves.end(), {last.first(length / 2), last.last(length / 2)});
  }
  const SiteVariable variable(posterior.schema, list, profiles - list.begin());
  ProfileAgreement found{std::vector<double>(variable.sites().labels.size())};
  parallel_for(found.r_hat.size(),
               [&](std::size_t site) { found.r_hat[site] = profile_r_hat(variable, halves, site); });
  found.apart = std::ranges::count_if(found.r_hat, [](double r_hat) { return !(r_hat <= kMaxProfileRHat); });
  found.worst = std::ranges::max_element(found.r_hat) - found.r_hat.begin();
  return found;
}

std::vector<StuckChain> stuck_chains(const Posterior& posterior, std::span<const ParameterSummary> failing) {
  constexpr double kDisagreeing = 1.1;
  std::vector<StuckChain> stuck;
  for (const auto& [parameter, estimate, convergence, standard_error] : failing) {
    // Among hundreds of branches, some chain of a short run would be apart by chance.
    const Variable& variable = posterior.schema.draw[parameter.variable];
    const bool headline = variable.monitor == Monitor::kHeadline;
    if (!headline && !variable.dimensions.empty()) continue;
    const ChainDraws draws = draws_of(posterior, parameter);
    for (std::size_t chain = 0; chain < draws.size(); ++chain) {
      if (std::ranges::count(stuck, chain, &StuckChain::chain) > 0) continue;
      const bool frozen = headline && is_frozen(draws[chain]);  // A supporting count may well stay as it is.
      if (frozen || (convergence.r_hat > kDisagreeing && is_apart(draws, chain)))
        stuck.push_back({chain, parameter.name, frozen});
    }
  }
  std::ranges::sort(stuck, {}, &StuckChain::chain);
  return stuck;
}

}  // namespace codonbayes
