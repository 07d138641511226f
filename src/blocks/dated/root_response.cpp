#include "root_response.hpp"

#include <algorithm>
#include <cmath>

namespace codonbayes {
namespace {

RootPath::RatesOf rates_of(const SitesGiven& sites, const BranchEffects& effects) {
  return [&](int site, int branch, RateTable& table) {
    Strength strength = strength_of(effects.effect, effects.log_values[branch]);
    strength.omega *= sites.omegas[site];
    fill_rates(sites.mutation, {sites.profiles.log_profile(sites.profiles.site_column()[site]), strength}, table);
  };
}

}  // namespace

RootResponse::RootResponse(const SitesGiven& sites, std::span<const double> lengths, const BranchEffects& effects,
                           Stream& stream)
    : sites_(sites),
      path_(sites.histories, lengths, rates_of(sites, effects), stream),
      steps_(path_.steps().begin(), path_.steps().end()) {
  std::ranges::stable_sort(steps_, {}, &RootPath::Step::position);
  const GeneticCode& code = sites.mutation.graph->code();
  for (const RootPath::Step& step : steps_) {
    const auto log_fitness = [&](int codon) -> double {
      return sites.profiles.log_fitness()[code.amino_acid(codon)][sites.profiles.site_column()[step.site]];
    };
    positions_.push_back(step.position);
    gains_.push_back(gains_.back() + log_fitness(step.to) - log_fitness(step.from));
  }
  gain_to_first_root_ = gains_[steps_before(path_.first_split())];
}

std::size_t RootResponse::steps_before(double position) const {
  return std::lower_bound(positions_.begin() + 1, positions_.end(), position) - positions_.begin() - 1;
}

RootResponse::Curves RootResponse::curves(const FloatMatrix& table) const {
  constexpr int kPoints = Interpolant::kPoints;
  const CodonGraph& graph = *sites_.mutation.graph;
  const StatisticRows rows(graph, kPoints);
  const auto columns = sites_.profiles.site_column();
  std::array<double, kPoints> exit{};
  std::array<double, kPoints> exposure{};
  std::array<double, kPoints> log_factors{};
  const auto add_exit = [&](int site, int codon, double sign) {
    for (int level = 0; level < kPoints; ++level) {
      exit[level] += sign * (sites_.mutation.synonymous.exit[codon] -
                             sites_.omegas[site] * table[rows.dwell(level, codon)][columns[site]]);
    }
  };
  for (int site = 0; site < std::ssize(columns); ++site) {
    if (path_.first_codons()[site] != kUnobserved) add_exit(site, path_.first_codons()[site], 1);
  }

  Curves curves{{Interpolant(exit), {}, {}}};
  for (const RootPath::Step& step : steps_) {
    const int pair = graph.pair_between(step.from, step.to);
    for (int level = 0; level < kPoints; ++level) {
      exposure[level] += (step.position - positions_[curves.size() - 1]) * exit[level];
      if (pair != CodonGraph::kSynonymous) log_factors[level] += table[rows.change(level, pair)][columns[step.site]];
    }
    add_exit(step.site, step.from, -1);
    add_exit(step.site, step.to, 1);
    curves.push_back({Interpolant(exit), Interpolant(exposure), Interpolant(log_factors)});
  }
  return curves;
}

// A substitution that turns round has its fixation factor divided by exp(size * gain). Its mutation rate changes too,
// by the factor that the root's nucleotides give back.
double RootResponse::log_likelihood(const Side& first, const Side& second, double root_size) const {
  const double length = first.length + second.length;
  const double split = first.length / length;
  const std::size_t passed = steps_before(split);
  const auto from_start = [&](const Side& side, std::size_t steps, double position) {
    const Sums& sums = side.curves[steps];
    return sums.log_factors(side.x) -
           length * (sums.exposure(side.x) + (position - positions_[steps]) * sums.exit(side.x));
  };
  return static_cast<double>(steps_.size()) * std::log(length) + from_start(first, passed, split) -
         first.population_size * gains_[passed] + from_start(second, steps_.size(), 1) -
         from_start(second, passed, split) + root_size * (gains_[passed] - gain_to_first_root_);
}

}  // namespace codonbayes
