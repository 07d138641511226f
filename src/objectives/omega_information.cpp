#include "omega_information.hpp"

#include <cmath>
#include <numeric>

namespace codonbayes {
namespace {

/// The share of the information in the counts that is left when only the tips are seen.
constexpr double kSeen = 0.7;

/// For two means of a count, or for two probabilities of an outcome.
double hellinger(double first, double second) { return 4 * std::pow(std::sqrt(first) - std::sqrt(second), 2); }

}  // namespace

double squared_distance(const NeutralRates& first, const NeutralRates& second, const ClassTable& classes,
                        std::span<const double> class_lengths) {
  double omega = 0;
  for (const auto& site : classes.sites) omega += site.weight * classes.omegas[site.omega[0]];
  const RateTable one = first.at(omega);
  const RateTable other = second.at(omega);
  const double length = kSeen * std::accumulate(class_lengths.begin(), class_lengths.end(), 0.0);
  const double one_scale = length / std::max(first.flow(one), 1e-12);
  const double other_scale = length / std::max(second.flow(other), 1e-12);
  double sum = 0;
  for (int codon = 0; codon < kCodons; ++codon) {
    sum += hellinger(first.frequencies[codon], second.frequencies[codon]);
    for (int move = 0; move < kMoves; ++move) {
      sum += first.frequencies[codon] *
             hellinger(one.move[move][codon] * one_scale, other.move[move][codon] * other_scale);
    }
  }
  return sum;
}

double squared_distance(const ClassTable& first, const ClassTable& second, const NeutralRates& rates,
                        std::span<const double> class_lengths) {
  const double synonymous = rates.flow(rates.synonymous);
  const double nonsynonymous = rates.flow(rates.nonsynonymous);
  const std::vector<double> first_rates = first.mean_rates(rates);
  const std::vector<double> second_rates = second.mean_rates(rates);
  // Where a site's class is unknown, much of what its counts say is spent on finding it.
  const double blur = first.sites.size() > 1 ? 1 : 0;
  double sum = 0;
  for (std::size_t place = 0; place < first.sites.size(); ++place) {
    const auto& [weight, omega] = first.sites[place];
    sum += hellinger(weight, second.sites[place].weight) / 4;
    for (std::size_t branch = 0; branch < class_lengths.size(); ++branch) {
      const double one = kSeen * class_lengths[branch] / first_rates[branch];
      const double other = kSeen * class_lengths[branch] / second_rates[branch];
      const double changes = one * nonsynonymous * first.omegas[omega[branch]];
      sum += weight * (hellinger(one * synonymous * first.alpha(place), other * synonymous * second.alpha(place)) +
                       hellinger(changes, other * nonsynonymous * second.omegas[omega[branch]]) /
                           (1 + blur * (0.5 + 0.5 * changes)));
    }
  }
  return sum;
}

}  // namespace codonbayes
