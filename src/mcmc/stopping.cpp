#include "codonbayes/mcmc/stopping.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <utility>

#include "codonbayes/diagnostics/probabilities.hpp"
#include "codonbayes/numeric/parallel.hpp"

namespace codonbayes {
namespace {

constexpr double kFirstCheck = 100;
constexpr double kLeastGrowth = 1.1;  // Checking more often would cost time, and let more runs pass by luck.
constexpr double kMostGrowth = 2;

bool fails(const QuantityStatus& status) { return !status.assessment.passes(); }
bool leads(const QuantityStatus& status) { return status.quantity.leading; }
bool any(const QuantityStatus& /*status*/) { return true; }

/// How many times as many draws to try next. R-hat is much noisier than ESS, so it is believed only halfway.
double growth_for(const QuantityStatus& status) {
  const double ess = std::min(status.convergence.ess_bulk, status.convergence.ess_tail);
  return std::fmax(status.assessment.min_ess / ess, std::sqrt(status.assessment.shortfall));
}

}  // namespace

std::vector<double> Quantity::values(const Values& draws, std::size_t first, std::size_t end) const {
  std::vector<double> picked(end - first);
  for (std::size_t draw = first; draw < end; ++draw) picked[draw - first] = draws[variable][draw * elements + element];
  return picked;
}

bool is_leading(const Variable& variable) {
  return variable.monitor == Monitor::kHeadline ||
         (variable.monitor == Monitor::kSupporting && variable.dimensions.empty());
}

std::vector<Quantity> monitored_quantities(const Schema& schema) {
  std::vector<Quantity> quantities;
  for (std::size_t index = 0; index < schema.draw.size(); ++index) {
    const Variable& variable = schema.draw[index];
    if (variable.monitor == Monitor::kNone) continue;
    const std::vector<std::string> names = schema.element_names(variable);
    for (std::size_t element = 0; element < names.size(); ++element) {
      if (schema.is_mirror(variable, element)) continue;
      quantities.push_back({names[element], variable.monitor, index, element, names.size(), is_leading(variable)});
    }
  }
  return quantities;
}

void Worst::include(const Convergence& convergence) {
  r_hat = std::fmax(r_hat, convergence.r_hat);
  ess = std::fmin(ess, std::fmin(convergence.ess_bulk, convergence.ess_tail));
}

StoppingRule::StoppingRule(const Schema& schema, std::size_t chains, double target_ess)
    : target_ess_(target_ess),
      next_check_(static_cast<std::size_t>(std::max(kFirstCheck, target_ess / static_cast<double>(chains)))) {
  for (auto& quantity : monitored_quantities(schema)) statuses_.push_back({std::move(quantity)});
}

bool StoppingRule::check(const Run& run) {
  const std::size_t draws = next_check_;
  // One failure decides a check, so start with what is likeliest to fail and cheapest to look at.
  for (const Selection selection : std::initializer_list<Selection>{fails, leads, any}) {
    diagnose_some(run, draws, selection);
    if (!all_pass(statuses_)) break;
  }

  double growth = 1;
  for (const auto& status : statuses_) {
    if (fails(status)) growth = std::max(growth, growth_for(status));
  }
  const auto length = static_cast<double>(draws);
  expected_draws_ = length * growth;
  next_check_ = static_cast<std::size_t>(std::ceil(length * std::clamp(growth, kLeastGrowth, kMostGrowth)));
  if (!all_pass(statuses_) || draws != run.draws) return false;

  // The states of earlier checks are thinned away, so they must have no say in where the next one falls.
  const ProbabilityErrors errors = probability_errors(run.schema, run.chains);
  const double excess = errors.largest / kMaxProbabilityError;
  if (!errors.passes() && std::isfinite(excess)) expected_draws_ = length * excess * excess;
  return errors.passes();
}

const std::vector<QuantityStatus>& StoppingRule::review(const Run& run) {
  diagnose_some(run, run.draws, any);
  return statuses_;
}

Worst StoppingRule::worst() const {
  Worst worst;
  for (const auto& status : statuses_) {
    if (status.draws > 0) worst.include(status.convergence);
  }
  return worst;
}

void StoppingRule::diagnose_some(const Run& run, std::size_t draws, Selection selected) {
  parallel_for(statuses_.size(), [&](std::size_t index) {
    QuantityStatus& status = statuses_[index];
    if (status.draws == draws || !selected(status)) return;
    ChainDraws values;
    for (const auto& chain : run.chains) values.push_back(status.quantity.values(chain.draws, 0, draws));
    status.draws = draws;
    status.convergence = diagnose(values);
    status.assessment = assess(status.quantity.monitor, status.convergence, target_ess_);
  });
}

bool all_pass(const std::vector<QuantityStatus>& statuses) { return std::ranges::none_of(statuses, fails); }

}  // namespace codonbayes
