#include "gtr_posterior.hpp"

#include <algorithm>
#include <cmath>

namespace codonbayes {

GtrPosterior::GtrPosterior(const Gtr& prior, const SiteStatistics& sites, const SiteProfiles& profiles,
                           const CodonMutation& mutation)
    : code_(mutation.graph->code()),
      counts_(prior),
      sites_(profiles.column_sizes()),
      root_fitness_(profiles.columns()) {
  const StrengthLevels& levels = sites.levels();
  FloatMatrix totals;
  sites.sum_by(profiles.site_column(), profiles.columns(), totals);
  exposures_ = nucleotide_exposures(*mutation.graph, sites.rows(), totals, profiles.table(mutation, levels),
                                    sites.codon_lengths());

  // A rate is exchangeability times target frequency over a common divisor, so the changes gather into powers of those.
  const NucleotideMatrix& changes = sites.nucleotide_changes();
  for (int x = 0; x < kNucleotides; ++x) counts_.frequencies[x] += sites.root_nucleotides()[x];
  for (std::size_t pair = 0; pair < Gtr::kPairs.size(); ++pair) {
    const auto [x, y] = Gtr::kPairs[pair];
    counts_.frequencies[y] += changes[4 * x + y];
    counts_.frequencies[x] += changes[4 * y + x];
    counts_.exchangeabilities[pair] += changes[4 * x + y] + changes[4 * y + x];
    all_changes_ += changes[4 * x + y] + changes[4 * y + x];
  }

  const FloatMatrix& log_fitness = profiles.log_fitness();
  for (int column = 0; column < profiles.columns(); ++column) {
    float best = log_fitness[0][column];
    for (int a = 1; a < kAminoAcids; ++a) best = std::max(best, log_fitness[a][column]);
    for (int a = 0; a < kAminoAcids; ++a) {
      root_fitness_[column][a] =
          std::exp(std::max(-80.0F, static_cast<float>(levels.root_size) * (log_fitness[a][column] - best)));
    }
  }
}

// Alternating maximisation, as if the root's nucleotides were free of selection and the rates of any scale.
Gtr GtrPosterior::guess() const {
  const auto normalise = [](auto& simplex) {
    double total = 0;
    for (const double value : simplex) total += value;
    for (double& value : simplex) value /= total;
    return total;
  };
  Gtr gtr = counts_;
  const double roots = normalise(gtr.frequencies) - all_changes_;
  for (int round = 0; round < 8; ++round) {
    std::array<double, kNucleotides> exposure{roots, roots, roots, roots};
    for (std::size_t pair = 0; pair < Gtr::kPairs.size(); ++pair) {
      const auto [x, y] = Gtr::kPairs[pair];
      double& rate = gtr.exchangeabilities[pair];
      rate = counts_.exchangeabilities[pair] /
             (exposures_[4 * x + y] * gtr.frequencies[y] + exposures_[4 * y + x] * gtr.frequencies[x]);
      exposure[y] += rate * exposures_[4 * x + y];
      exposure[x] += rate * exposures_[4 * y + x];
    }
    for (int x = 0; x < kNucleotides; ++x) gtr.frequencies[x] = counts_.frequencies[x] / exposure[x];
    normalise(gtr.frequencies);
  }
  normalise(gtr.exchangeabilities);
  return gtr;
}

double GtrPosterior::log_density(const Gtr& gtr, double extra_power) {
  const NucleotideMatrix rates = gtr.rates();
  const double inverse_divisor = rates[1] / (gtr.exchangeabilities[0] * gtr.frequencies[1]);
  double density = all_changes_ * std::log(inverse_divisor) - log_root_normalisers(gtr);
  for (std::size_t change = 0; change < rates.size(); ++change) density -= exposures_[change] * rates[change];
  for (int x = 0; x < kNucleotides; ++x)
    density += (counts_.frequencies[x] + extra_power) * std::log(gtr.frequencies[x]);
  for (std::size_t pair = 0; pair < Gtr::kPairs.size(); ++pair) {
    density += (counts_.exchangeabilities[pair] + extra_power) * std::log(gtr.exchangeabilities[pair]);
  }
  return density;
}

double GtrPosterior::log_root_normalisers(const Gtr& gtr) {
  if (gtr.frequencies == last_frequencies_) return last_normalisers_;
  const AminoAcidVector weights = gtr.amino_acid_weights(code_);
  double sum = 0;
  for (std::size_t column = 0; column < root_fitness_.size(); ++column) {
    std::array<double, 4> totals{};
    for (int a = 0; a < kAminoAcids; ++a) totals[a % 4] += weights[a] * root_fitness_[column][a];
    sum += sites_[column] * std::log((totals[0] + totals[1]) + (totals[2] + totals[3]));
  }
  last_frequencies_ = gtr.frequencies;
  return last_normalisers_ = sum;
}

}  // namespace codonbayes
