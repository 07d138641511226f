#include "learnt_gamma.hpp"

#include <algorithm>
#include <cmath>

#include "codonbayes/numeric/moves.hpp"

namespace codonbayes {

LearntGamma::LearntGamma(Declarations& declared, double prior_of_mean, double prior_of_dispersion, Monitor monitor)
    : prior_of_mean_(prior_of_mean),
      prior_of_dispersion_(prior_of_dispersion),
      mean_is_free_(declared.parameter({"omega_mean", "mean of the gamma law of omega", "", {}, monitor}, {&mean_, 1},
                                       Domain::kPositive)),
      dispersion_is_free_(declared.parameter({"omega_dispersion", "inverse of its shape", "", {}, monitor},
                                             {&dispersion_, 1}, Domain::kPositive)) {}

void LearntGamma::draw_from_prior(Stream& stream) {
  if (mean_is_free_) mean_ = prior_of_mean_ * stream.exponential();
  if (dispersion_is_free_) dispersion_ = prior_of_dispersion_ * stream.exponential();
}

void LearntGamma::update(std::span<const RateStatistic> variates, Stream& stream) {
  Metropolis chain(stream, [&] {
    return law().log_marginal(variates) - mean_ / prior_of_mean_ - dispersion_ / prior_of_dispersion_;
  });
  double informative = 0;
  for (const RateStatistic& variate : variates) informative += std::min(1.0, variate.events);
  for (int move = 0; move < 2; ++move) {
    if (mean_is_free_) chain.scale(mean_, 1.2 / std::sqrt(1 + informative));
    if (dispersion_is_free_) chain.scale(dispersion_, 1.5 / std::sqrt(1 + informative));
  }
}

}  // namespace codonbayes
