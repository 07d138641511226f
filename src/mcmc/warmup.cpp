#include "warmup.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "codonbayes/mcmc/runner.hpp"
#include "codonbayes/numeric/parallel.hpp"

namespace codonbayes {
namespace {

constexpr std::size_t kLeastWarmup = 100;

// Looser than the stopping rule: warm-up has to outlast the start, not to estimate anything. Stationary chains meet
// these after about 20 and 10 autocorrelation times.
constexpr double kMaxHeadlineRHat = 1.1;
constexpr double kMaxSupportingRHat = 1.2;
constexpr double kMaxDrift = 0.5;  // In standard deviations.

double mean(const std::vector<double>& values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

/// Whether the chains move together from their first half to their second, which R-hat is slow to notice.
bool drifts(const ChainDraws& draws) {
  std::vector<double> earlier;
  std::vector<double> later;
  for (const auto& chain : draws) {
    const auto middle = chain.begin() + std::ssize(chain) / 2;
    earlier.insert(earlier.end(), chain.begin(), middle);
    later.insert(later.end(), middle, chain.end());
  }
  const double later_mean = mean(later);
  for (double& value : later) value = (value - later_mean) * (value - later_mean);
  return std::abs(mean(earlier) - later_mean) > kMaxDrift * std::sqrt(mean(later));
}

}  // namespace

std::size_t next_warmup_check(std::size_t iterations) {
  std::size_t check = kLeastWarmup;
  while (check <= iterations) check += check / 2;
  return std::min(check, kMaxWarmup);
}

WarmupCheck check_warmup_draws(const RunState& state) {
  std::vector<Quantity> quantities = monitored_quantities(state.run.schema);
  std::erase_if(quantities, [](const Quantity& quantity) { return !quantity.leading; });

  struct Finding {
    Convergence convergence;
    bool settled;
  };
  std::vector<Finding> findings(quantities.size());
  parallel_for(quantities.size(), [&](std::size_t index) {
    const Quantity& quantity = quantities[index];
    ChainDraws draws;
    for (const auto& chain : state.checkpoints) {
      draws.push_back(quantity.values(chain.warmup_draws, state.run.warmup / 2, state.run.warmup));
    }
    const Convergence convergence = diagnose(draws);
    const double max_r_hat = quantity.monitor == Monitor::kHeadline ? kMaxHeadlineRHat : kMaxSupportingRHat;
    findings[index] = {convergence, convergence.constant || (convergence.r_hat <= max_r_hat && !drifts(draws))};
  });

  WarmupCheck check;
  for (const auto& [convergence, settled] : findings) {
    check.worst.include(convergence);
    check.settled = check.settled && settled;
  }
  return check;
}

}  // namespace codonbayes
