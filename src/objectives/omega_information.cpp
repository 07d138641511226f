#include "omega_information.hpp"

#include <algorithm>

namespace codonbayes {
namespace {

/// In substitutions of one kind per codon.
constexpr double kCodonSaturation = 0.5;

}  // namespace

OmegaSignals::OmegaSignals(const NeutralRates& rates, const ClassTable& classes, std::span<const double> lengths,
                           std::span<const int> branch_class)
    : rates_(rates) {
  for (const auto& site : classes.sites) mean_omega_ += site.weight * classes.omegas[site.omega[0]];
  const std::vector<double> mean_rates = classes.mean_rates(rates);
  std::vector<std::vector<double>> in_class(mean_rates.size());
  for (std::size_t node = 1; node < lengths.size(); ++node) {
    in_class[branch_class[node]].push_back(lengths[node]);
    tree_length_ += lengths[node];
  }
  const double fastest = std::max(rates.flow(rates.synonymous) * std::ranges::max(classes.alphas),
                                  rates.flow(rates.nonsynonymous) * std::ranges::max(classes.omegas));
  for (std::size_t branch = 0; branch < in_class.size(); ++branch)
    counts_.emplace_back(in_class[branch], kCodonSaturation, fastest / mean_rates[branch]);
}

Signals OmegaSignals::of(const NeutralRates& rates) const {
  const RateTable table = rates.at(mean_omega_);
  const double time = kLegibleShare * tree_length_ / std::max(rates.flow(table), 1e-12);
  Signals signals;
  for (int codon = 0; codon < kCodons; ++codon) {
    signals.push_back(signal_of(rates.frequencies[codon]));
    for (int move = 0; move < kMoves; ++move)
      signals.push_back(signal_of(rates.frequencies[codon] * table.move[move][codon] * time));
  }
  return signals;
}

Signals OmegaSignals::of(const ClassTable& classes, double scale) const {
  const double synonymous = rates_.flow(rates_.synonymous);
  const double nonsynonymous = rates_.flow(rates_.nonsynonymous);
  const std::vector<double> mean_rates = classes.mean_rates(rates_);
  const std::vector even(classes.alphas.size(), 1 / static_cast<double>(classes.alphas.size()));
  std::vector<double> weights;
  for (const auto& site : classes.sites) weights.push_back(site.weight);
  Signals signals;
  std::vector<double> speeds;
  for (std::size_t branch = 0; branch < counts_.size(); ++branch) {
    const double time = scale / mean_rates[branch];
    speeds.clear();
    for (const double alpha : classes.alphas) speeds.push_back(time * synonymous * alpha);
    counts_[branch].add_signals(even, speeds, signals);
    speeds.clear();
    for (const auto& site : classes.sites) speeds.push_back(time * nonsynonymous * classes.omegas[site.omega[branch]]);
    counts_[branch].add_signals(weights, speeds, signals);
  }
  return signals;
}

}  // namespace codonbayes
