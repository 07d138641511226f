#include "branch_response.hpp"

#include <algorithm>

namespace codonbayes {

BranchResponse::BranchResponse(const SitesGiven& sites, std::span<const double> lengths, const BranchEffects& effects,
                               Stream& stream)
    : sites_(sites), effect_(effects.effect), events_(sites.histories.trees().nodes()) {
  for (const History& history : sites.histories.all()) {
    for (const Event& event : history.events) events_[event.branch] += event.is_substitution() ? 1 : 0;
  }
  const SiteTrees& trees = sites.histories.trees();
  if (!trees.has_data(1) || !trees.has_data(trees.end(1))) return;
  const RootPath& path = root_.emplace(sites, lengths, effects, stream).path();
  // Step sizes go by these counts, so they must not depend on where the root is.
  for (const int branch : path.branches()) events_[branch] = static_cast<double>(path.steps().size()) / 2;
}

double BranchResponse::path_log_likelihood(double root_log_effect, const std::array<double, 2>& log_effects,
                                           const std::array<double, 2>& lengths) {
  if (!root_) return 0;
  const auto side = [&](int index) -> RootResponse::Side {
    const auto [panel, x] = locate(log_effects[index]);
    return {panel.path, x, strength_of(effect_, log_effects[index]).population_size, lengths[index]};
  };
  return root_->log_likelihood(side(0), side(1), strength_of(effect_, root_log_effect).population_size);
}

void BranchResponse::place_root(std::span<const double> lengths) const {
  if (!root_) return;
  const auto [first, second] = root_->path().branches();
  root_->path().place_root(lengths[first] / (lengths[first] + lengths[second]), sites_.histories);
}

const BranchResponse::Panel& BranchResponse::panel_from(double start) {
  if (const auto found = std::ranges::find(panels_, start, &Panel::start); found != panels_.end()) return *found;
  constexpr int kPoints = Interpolant::kPoints;
  StrengthLevels levels{{}, 1};
  for (const double point : chebyshev_points(start, start + 1, kPoints))
    levels.strengths.push_back(strength_of(effect_, point));
  const FloatMatrix table = sites_.profiles.table(sites_.mutation, levels);
  std::vector<RateStatistic> statistics = branch_statistics(
      sites_.histories, {sites_.mutation, table, kPoints, sites_.profiles.site_column(), sites_.omegas});
  for (int level = 0; level < kPoints && effect_ == Effect::kPopulationSize; ++level) {
    statistics[level].log_factors = exact_root_log_likelihood(levels.strengths[level].population_size);
  }

  Panel& panel = panels_.emplace_back();
  panel.start = start;
  if (root_) panel.path = root_->curves(table);
  panel.curves.resize(events_.size());
  for (std::size_t node = 0; node < events_.size(); ++node) {
    std::array<double, kPoints> exposures;
    std::array<double, kPoints> log_factors;
    for (int level = 0; level < kPoints; ++level) {
      exposures[level] = statistics[node * kPoints + level].exposure;
      log_factors[level] = statistics[node * kPoints + level].log_factors;
    }
    panel.curves[node] = {Interpolant(exposures), Interpolant(log_factors)};
  }
  return panel;
}

double BranchResponse::exact_root_log_likelihood(double population_size) const {
  const std::vector<double> log_normalisers = sites_.profiles.by_column([&](const AminoAcidVector& log_profile) {
    const double best = *std::ranges::max_element(log_profile);
    double total = 0;
    for (int a = 0; a < kAminoAcids; ++a) {
      total +=
          sites_.mutation.amino_acid_weights[a] * std::exp(std::max(-50.0, population_size * (log_profile[a] - best)));
    }
    return population_size * best + std::log(total);
  });
  double sum = 0;
  const auto columns = sites_.profiles.site_column();
  for (std::size_t site = 0; site < columns.size(); ++site) {
    const int amino_acid = sites_.mutation.graph->code().amino_acid(sites_.histories.all()[site].root);
    sum += population_size * sites_.profiles.log_fitness()[amino_acid][columns[site]] - log_normalisers[columns[site]];
  }
  return sum;
}

}  // namespace codonbayes
