#include "branch_response.hpp"

#include <algorithm>

namespace codonbayes {

BranchResponse::BranchResponse(const SitesGiven& sites, Effect effect)
    : sites_(sites), effect_(effect), events_(sites.histories.trees().nodes()) {
  for (const History& history : sites.histories.all()) {
    for (const Event& event : history.events) events_[event.branch] += event.is_substitution() ? 1 : 0;
  }
}

void BranchResponse::fill(Panel& panel, double start) const {
  constexpr int kPoints = Interpolant::kPoints;
  StrengthLevels levels{{}, 1};
  for (const double point : chebyshev_points(start, start + 1, kPoints))
    levels.strengths.push_back(strength_of(effect_, point));
  std::vector<RateStatistic> statistics = sites_.statistics(levels);
  for (int level = 0; level < kPoints && effect_ == Effect::kPopulationSize; ++level) {
    statistics[level].log_factors = exact_root_log_likelihood(levels.strengths[level].population_size);
  }

  panel.start = start;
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
