#pragma once

#include <span>
#include <vector>

#include "codonbayes/blocks/site_omegas.hpp"
#include "codonbayes/numeric/random.hpp"
#include "codonbayes/phylo/branch_statistics.hpp"

namespace codonbayes {

/// A gamma prior on omega, which is conjugate to its statistic.
struct GammaLaw {
  double mean;
  double shape;

  /// From the posterior. A value that would underflow is raised to one that acts just as it would.
  [[nodiscard]] double draw(const RateStatistic& statistic, Stream& stream) const;
  /// The density of the histories with omega integrated out.
  [[nodiscard]] double log_marginal(std::span<const RateStatistic> statistics) const;
  [[nodiscard]] double probability_above_one(const RateStatistic& statistic) const;
  /// For integrating a site's likelihood. More events at a site call for a finer step.
  [[nodiscard]] OmegaLaw quadrature(double most_events = 200, double least_omega = 1e-9,
                                    double largest_omega = 1000) const;
};

/// Weighted values of omega, among which each site chooses.
class OmegaMixture {
 public:
  OmegaMixture(std::span<const double> values, std::span<const double> weights);

  /// Summed over the values.
  [[nodiscard]] double log_likelihood(std::span<const RateStatistic> sites);
  [[nodiscard]] int draw_class(const RateStatistic& site, Stream& stream);
  [[nodiscard]] std::vector<double> probability_above_one(std::span<const RateStatistic> sites);

 private:
  /// Sets `shares_` in proportion to the site's posterior, and returns the log of the factor left out.
  double weigh(const RateStatistic& site);

  std::span<const double> values_;
  std::vector<double> log_values_;
  std::vector<double> log_weights_;
  std::vector<double> shares_;
};

[[nodiscard]] std::vector<RateStatistic> sum_by_class(std::span<const RateStatistic> sites,
                                                      std::span<const int> site_class, int classes);

}  // namespace codonbayes
