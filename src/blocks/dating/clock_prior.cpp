#include "clock_prior.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "codonbayes/core/error.hpp"
#include "codonbayes/numeric/special.hpp"

namespace codonbayes {
namespace {

ClockPrior::Kind clock_to_sample(const Settings& settings) {
  const auto& name = std::get<std::string>(settings.at("clock"));
  if (name == "global") return ClockPrior::Kind::kGlobal;
  if (name == "independent") return ClockPrior::Kind::kIndependent;
  if (name == "autocorrelated") return ClockPrior::Kind::kAutocorrelated;
  throw InputError({"--clock"},
                   name.empty() ? "a run of this model dates the tree, and needs a clock"
                                : fmt::format("a run cannot date the tree under the clock '{}'", name),
                   "give --clock independent, autocorrelated or global");
}

}  // namespace

GammaDirichlet GammaDirichlet::from(const Settings& settings, const std::string& name) {
  const auto real = [&](const char* part) {
    const auto found = settings.find(fmt::format("prior-{}-{}", name, part));
    return found == settings.end() ? 1 : std::get<double>(found->second);
  };
  return {real("mean"), real("shape"), real("concentration")};
}

double GammaDirichlet::log_density(std::span<const double> values, double factor) const {
  double sum = 0;
  LogProduct product;
  for (const double value : values) sum += value;
  for (const double value : values) product.multiply(value / sum);
  const double scaled = factor * sum / static_cast<double>(values.size()) / mean;
  return shape * (std::log(scaled) - scaled) + concentration * product.log();
}

void GammaDirichlet::draw(std::span<double> values, double factor, Stream& stream) const {
  const double sum = static_cast<double>(values.size()) * mean / factor * stream.gamma(shape) / shape;
  stream.fill_dirichlet(concentration, values);
  for (double& value : values) value *= sum;
}

std::vector<Option> ClockPrior::options() {
  return {
      {"prior-rate-mean", 1.0, "of the gamma prior on the partitions' mean rate, per unit of time", 1e-12, 1e6},
      {"prior-rate-shape", 1.0, "its shape", 0.5, 1e6},
      {"prior-rate-concentration", 1.0, "of the Dirichlet prior on the partitions' shares of the rate", 0.5, 1e6},
      {"prior-sigma2-mean", 0.5, "of the gamma prior on the partitions' mean variance of the log rate", 1e-12, 100},
      {"prior-sigma2-shape", 1.0, "its shape", 0.5, 1e6},
      {"prior-sigma2-concentration", 1.0, "of the Dirichlet prior on the partitions' shares of it", 0.5, 1e6},
  };
}

ClockPrior::ClockPrior(const Settings& settings, const Tree& tree, PriorTimeUnit unit)
    : tree_(tree),
      ends_(tree.subtree_ends()),
      kind_(clock_to_sample(settings)),
      unit_(unit),
      rate_prior_(GammaDirichlet::from(settings, "rate")),
      sigma2_prior_(GammaDirichlet::from(settings, "sigma2")) {}

double ClockPrior::log_hyperprior(const ClockState& state) const {
  return (rates_are_free ? rate_prior_.log_density(state.rates, unit_.at(state.ages[0])) : 0) +
         (sigma2_is_free ? sigma2_prior_.log_density(state.sigma2, sigma2_factor(state.ages[0])) : 0);
}

double ClockPrior::log_density_below(int node, std::span<const double> log_rates, std::span<const double> durations,
                                     double sigma2, double log_sigma2) const {
  const double half_precision = 0.5 / sigma2;
  double log_density = 0;
  if (kind_ == Kind::kIndependent) {
    for (int child = node + 1; child < ends_[node]; child = ends_[child]) {
      const double change = log_rates[child] - log_rates[0] + sigma2 / 2;
      log_density -= change * change * half_precision + log_sigma2 / 2;
    }
    return log_density;
  }

  // The value at the node itself is integrated out. Times run between the middles of the branches and the node.
  const double above = durations[node] / 2;
  const auto change_of = [&](int child) {
    return log_rates[child] - log_rates[node] + (above + durations[child] / 2) * sigma2 / 2;
  };
  double weights = 0;
  double weighted = 0;
  LogProduct determinant;
  for (int child = node + 1; child < ends_[node]; child = ends_[child]) {
    const double weight = 2 / durations[child];
    weights += weight;
    weighted += weight * change_of(child);
    determinant.multiply(durations[child]);
  }
  determinant.multiply(1 + above * weights);
  const double slope = weighted / (1 + above * weights);
  for (int child = node + 1; child < ends_[node]; child = ends_[child]) {
    const double residual = change_of(child) - above * slope;
    log_density -= residual * residual * 2 / durations[child] * half_precision + log_sigma2 / 2;
  }
  return log_density - above * slope * slope * half_precision - determinant.log() / 2;
}

void ClockPrior::draw_branches(ClockState& state, double largest_variance, Stream& stream) const {
  std::vector<double> at_nodes(tree_.size());
  for (std::size_t partition = 0; partition < state.rates.size(); ++partition) {
    std::vector<double>& log_rates = state.log_rates[partition];
    std::ranges::fill(log_rates, at_nodes[0] = std::log(state.rates[partition]));
    if (!is_relaxed()) continue;
    const auto change = [&](double time) {
      const double variance = std::min(state.sigma2[partition] * time, largest_variance);
      return std::sqrt(variance) * stream.normal() - variance / 2;
    };
    for (int node = 1; node < tree_.size(); ++node) {
      if (!is_autocorrelated()) {
        log_rates[node] += change(1);
        continue;
      }
      const int parent = tree_.nodes[node].parent;
      const double half = (state.ages[parent] - state.ages[node]) / 2;
      log_rates[node] = at_nodes[parent] + change(half);
      at_nodes[node] = log_rates[node] + change(half);
    }
  }
}

// Short branches start the likelihood where it has a slope, and not where it is saturated.
void ClockPrior::start(ClockState& state, Stream& stream) const {
  const auto about = [&](double value) { return value * std::exp(0.5 * stream.normal()); };
  if (rates_are_free) std::ranges::generate(state.rates, [&] { return about(0.1 / state.ages[0]); });
  if (sigma2_is_free)
    std::ranges::generate(state.sigma2, [&] { return about(is_autocorrelated() ? 0.2 / state.ages[0] : 0.2); });
  draw_branches(state, 0.2, stream);
}

void ClockPrior::draw(ClockState& state, Stream& stream) const {
  if (rates_are_free) rate_prior_.draw(state.rates, unit_.at(state.ages[0]), stream);
  if (sigma2_is_free) sigma2_prior_.draw(state.sigma2, sigma2_factor(state.ages[0]), stream);
  draw_branches(state, INFINITY, stream);
}

}  // namespace codonbayes
