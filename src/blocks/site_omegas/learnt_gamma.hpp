#pragma once

#include <span>

#include "codonbayes/blocks/declarations.hpp"
#include "omega_mixture.hpp"

namespace codonbayes {

/// A gamma law of omega, with exponential priors on its mean and on its dispersion, the inverse of its shape.
class LearntGamma {
 public:
  LearntGamma(Declarations& declared, double prior_of_mean, double prior_of_dispersion, Monitor monitor);

  [[nodiscard]] GammaLaw law() const { return {mean_, 1 / dispersion_}; }
  [[nodiscard]] bool mean_is_free() const { return mean_is_free_; }
  [[nodiscard]] bool dispersion_is_free() const { return dispersion_is_free_; }

  void start(double mean) { mean_ = mean_is_free_ ? mean : mean_; }
  void draw_from_prior(Stream& stream);
  /// Given a statistic for each of its variates. These are integrated out, so they must be drawn afresh next.
  void update(std::span<const RateStatistic> variates, Stream& stream);

 private:
  double prior_of_mean_;
  double prior_of_dispersion_;
  double mean_ = 1;
  double dispersion_ = 1;
  bool mean_is_free_;
  bool dispersion_is_free_;
};

}  // namespace codonbayes
