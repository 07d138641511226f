#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "ages/age_prior.hpp"
#include "codonbayes/core/option.hpp"
#include "codonbayes/data/tree.hpp"
#include "codonbayes/numeric/random.hpp"

namespace codonbayes {

/// Positive values whose mean has a gamma prior, and whose shares of their sum a Dirichlet one (dos Reis, Zhu and Yang
/// 2014). Of one value, it is the gamma prior.
struct GammaDirichlet {
  double mean;
  double shape;
  double concentration = 1;

  /// From the options `prior-NAME-mean`, `prior-NAME-shape` and, if there is one, `prior-NAME-concentration`.
  [[nodiscard]] static GammaDirichlet from(const Settings& settings, const std::string& name);

  /// Of the logarithms of the values, each of which is multiplied by `factor`.
  [[nodiscard]] double log_density(std::span<const double> values, double factor = 1) const;
  void draw(std::span<double> values, double factor, Stream& stream) const;
};

/// Ages and rates, in the calibrations' unit of time.
struct ClockState {
  std::vector<double> ages;    ///< By node.
  std::vector<double> rates;   ///< By partition: the mean rate, which is that at the root.
  std::vector<double> sigma2;  ///< By partition, under a relaxed clock.
  Values log_rates;            ///< By partition, and then by node: of the branch above it. The root has the mean's.
};

/// The prior of the rates of the branches (Rannala and Yang 2007). Their logarithms are normal: independent, or the
/// values of a Brownian motion at the middles of the branches. Either way a rate's expectation is the mean rate.
class ClockPrior {
 public:
  enum class Kind : std::uint8_t { kGlobal, kIndependent, kAutocorrelated };

  [[nodiscard]] static std::vector<Option> options();

  /// Throws InputError unless the settings name a clock that can be sampled.
  ClockPrior(const Settings& settings, const Tree& tree, PriorTimeUnit unit);

  [[nodiscard]] bool is_relaxed() const { return kind_ != Kind::kGlobal; }
  [[nodiscard]] bool is_autocorrelated() const { return kind_ == Kind::kAutocorrelated; }

  /// Of the logarithms of the mean rates and variances that are free.
  [[nodiscard]] double log_hyperprior(const ClockState& state) const;
  /// Of the log rates of the branches that start at an inner node. It needs a relaxed clock.
  [[nodiscard]] double log_density_below(int node, std::span<const double> log_rates, std::span<const double> durations,
                                         double sigma2, double log_sigma2) const;

  /// Each of these takes the ages as they are.
  void start(ClockState& state, Stream& stream) const;
  void draw(ClockState& state, Stream& stream) const;

  bool rates_are_free = true;
  bool sigma2_is_free = false;

 private:
  /// What multiplies a variance to state it in the prior's unit.
  [[nodiscard]] double sigma2_factor(double root_age) const { return is_autocorrelated() ? unit_.at(root_age) : 1; }
  void draw_branches(ClockState& state, double largest_variance, Stream& stream) const;

  const Tree& tree_;
  std::vector<int> ends_;
  Kind kind_;
  PriorTimeUnit unit_;
  GammaDirichlet rate_prior_;
  GammaDirichlet sigma2_prior_;
};

}  // namespace codonbayes
