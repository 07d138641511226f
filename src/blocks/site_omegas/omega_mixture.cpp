#include "omega_mixture.hpp"

#include <algorithm>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <numeric>

#include "codonbayes/numeric/special.hpp"

namespace codonbayes {

double GammaLaw::draw(const RateStatistic& statistic, Stream& stream) const {
  constexpr double kLeastOmega = 1e-20;
  return std::max(kLeastOmega,
                  std::exp(stream.log_gamma(shape + statistic.events)) / (shape / mean + statistic.exposure));
}

double GammaLaw::log_marginal(std::span<const RateStatistic> statistics) const {
  const double rate = shape / mean;
  const double log_gamma_of_shape = log_gamma_function(shape);
  double density = static_cast<double>(statistics.size()) * shape * std::log(rate);
  for (const RateStatistic& statistic : statistics) {
    density -= (shape + statistic.events) * std::log(rate + statistic.exposure);
    if (statistic.events > 0) density += log_gamma_function(shape + statistic.events) - log_gamma_of_shape;
  }
  return density;
}

double GammaLaw::probability_above_one(const RateStatistic& statistic) const {
  namespace policies = boost::math::policies;
  // At a huge shape and a small argument, Boost's gamma function overflows on the way to the right answer.
  using InDouble = policies::policy<policies::promote_double<false>, policies::overflow_error<policies::ignore_error>>;
  return boost::math::gamma_q(shape + statistic.events, shape / mean + statistic.exposure, InDouble());
}

// The trapezoid rule on log omega, whose error falls geometrically as its step does. Below the least point a likelihood
// is as at 0, so that point takes the rest of the weight.
OmegaLaw GammaLaw::quadrature(double most_events, double least_omega, double largest_omega) const {
  constexpr double kLeastLogWeight = -5000;  // No site gains as much from its data.
  const double step = 1 / std::sqrt(shape + most_events);
  const double log_peak = std::log(step) + shape * (std::log(shape) - 1) - log_gamma_function(shape);
  const auto log_weight = [&](int index) { return log_peak + shape * (index * step - std::expm1(index * step)); };
  int index = 0;
  while (log_weight(index - 1) > kLeastLogWeight && mean * std::exp(index * step) > least_omega) --index;
  OmegaLaw law;
  double rest = 1;
  for (; log_weight(index) > kLeastLogWeight; ++index) {
    const OmegaLaw::Point point{mean * std::exp(index * step), log_weight(index)};
    rest -= std::exp(point.log_weight);
    if (point.omega <= largest_omega) (index <= 0 ? law.points : law.tail).push_back(point);
  }
  OmegaLaw::Point& least = law.points.front();
  if (rest > 0 && least.omega <= least_omega) least.log_weight = std::log(std::exp(least.log_weight) + rest);
  return law;
}

OmegaMixture::OmegaMixture(std::span<const double> values, std::span<const double> weights)
    : values_(values), log_values_(values.size()), log_weights_(values.size()), shares_(values.size()) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (std::size_t i = 0; i < values.size(); ++i) {
    log_values_[i] = std::log(values[i]);
    log_weights_[i] = std::log(weights[i] / total);
  }
}

double OmegaMixture::weigh(const RateStatistic& site) {
  for (std::size_t i = 0; i < shares_.size(); ++i)
    shares_[i] = log_weights_[i] + site.events * log_values_[i] - site.exposure * values_[i];
  const double largest = *std::ranges::max_element(shares_);
  for (double& share : shares_) share = share > largest - 40 ? std::exp(share - largest) : 0;
  return largest;
}

double OmegaMixture::log_likelihood(std::span<const RateStatistic> sites) {
  double log_factors = 0;
  LogProduct sums;
  for (const RateStatistic& site : sites) {
    log_factors += weigh(site);
    sums.multiply(std::accumulate(shares_.begin(), shares_.end(), 0.0));
  }
  return log_factors + sums.log();
}

int OmegaMixture::draw_class(const RateStatistic& site, Stream& stream) {
  weigh(site);
  return stream.pick(shares_);
}

std::vector<double> OmegaMixture::probability_above_one(std::span<const RateStatistic> sites) {
  std::vector<double> probabilities;
  for (const RateStatistic& site : sites) {
    weigh(site);
    double above = 0;
    for (std::size_t i = 0; i < shares_.size(); ++i) above += values_[i] > 1 ? shares_[i] : 0;
    probabilities.push_back(above / std::accumulate(shares_.begin(), shares_.end(), 0.0));
  }
  return probabilities;
}

std::vector<RateStatistic> sum_by_class(std::span<const RateStatistic> sites, std::span<const int> site_class,
                                        int classes) {
  std::vector<RateStatistic> sums(classes);
  for (std::size_t site = 0; site < sites.size(); ++site) {
    sums[site_class[site]].events += sites[site].events;
    sums[site_class[site]].exposure += sites[site].exposure;
  }
  return sums;
}

}  // namespace codonbayes
