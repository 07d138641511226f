#include "codonbayes/phylo/branch_effects.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "codonbayes/numeric/interpolation.hpp"

namespace codonbayes {
namespace {

std::vector<double> distinct(std::vector<double> values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

int position_in(const std::vector<double>& sorted, double value) {
  return static_cast<int>(std::ranges::lower_bound(sorted, value) - sorted.begin());
}

}  // namespace

Strength strength_of(Effect effect, double log_value) {
  const double value = std::exp(log_value);
  return effect == Effect::kPopulationSize ? Strength{.population_size = value} : Strength{.omega = value};
}

BranchLevels BranchEffects::levels(const SiteTrees* trees, double tolerance) const {
  // h(S * exp(u)) has its nearest poles at an imaginary part of pi / 2, whatever S is.
  constexpr double kStrip = std::numbers::pi / 2;
  std::vector<int> branches;
  std::vector<double> values;
  for (int node = 1; node < std::ssize(log_values); ++node) {
    if (trees != nullptr && !trees->has_data(node)) continue;
    branches.push_back(node);
    values.push_back(log_values[node]);
  }
  BranchLevels levels{distinct(values.empty() ? std::vector{0.0} : values), {}};
  const double low = levels.log_values.front();
  const double high = levels.log_values.back();
  const int needed = chebyshev_points_needed(low, high, kStrip, tolerance);
  const bool is_exact = levels.count() <= std::max(needed, 2);
  if (!is_exact) levels.log_values = chebyshev_points(low, high, needed);

  const std::size_t count = levels.count();
  levels.weights.resize(log_values.size() * count);
  for (const int node : branches) {
    const std::span weights(&levels.weights[node * count], count);
    if (is_exact) {
      weights[position_in(levels.log_values, log_values[node])] = 1;
    } else {
      lagrange_weights(levels.log_values, log_values[node], weights);
    }
  }
  return levels;
}

StrengthLevels BranchEffects::strengths(std::span<const double> level_log_values) const {
  StrengthLevels levels{{}, strength_of(effect, log_values[0]).population_size};
  for (const double log_value : level_log_values) levels.strengths.push_back(strength_of(effect, log_value));
  return levels;
}

SiteProcesses BranchEffects::processes(const CodonMutation& mutation, std::vector<int> site_group,
                                       std::function<Selection(int)> of_site, std::span<const double> lengths) const {
  const std::vector<double> values = distinct({log_values.begin() + 1, log_values.end()});
  std::vector<int> branch_class(log_values.size());
  for (std::size_t node = 1; node < log_values.size(); ++node)
    branch_class[node] = position_in(values, log_values[node]);

  auto fill = [mutation, of_site = std::move(of_site), levels = strengths(values)](int site, GroupProcess& process) {
    const auto [profile, own] = of_site(site);
    process.root = equilibrium(mutation, {profile, {.population_size = levels.root_size}});
    process.tables.resize(levels.count());
    for (int i = 0; i < levels.count(); ++i) {
      const auto [size, omega] = levels.strengths[i];
      fill_rates(mutation, {profile, {size, own.omega * omega}}, process.tables[i]);
    }
    process.least_relative_size = levels.strengths.front().population_size / levels.root_size;
    process.neutral_exit = mutation.mean_exit(own.omega * levels.strengths.back().omega);
  };
  return {std::move(site_group), std::move(branch_class), lengths, std::move(fill)};
}

}  // namespace codonbayes
