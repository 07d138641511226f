#pragma once

#include <span>
#include <string>
#include <vector>

#include "codonbayes/core/objective.hpp"

namespace codonbayes {

struct Fit {
  std::string model;
  double log_likelihood;
  int optimised;  ///< Parameters.
  int counted;
  bool converged;
  Estimates estimates;
  std::vector<NamedValue> quantities;
  std::vector<double> standard_errors;  ///< By quantity; NaN if it is fixed, at a bound or not determined.
  std::vector<SiteColumn> sites;
  std::vector<Nesting> nestings;

  [[nodiscard]] int parameters() const { return optimised + counted; }
  [[nodiscard]] double aic() const;
  /// NaN unless there are more sites than parameters, by two.
  [[nodiscard]] double aicc(std::size_t sites_in_alignment) const;
  [[nodiscard]] double bic(std::size_t sites_in_alignment) const;
};

/// The highest maximum that the objective's starts lead to. It is no lower than that of any null among `earlier`.
[[nodiscard]] Estimates maximise(Objective& objective, std::span<const Fit> earlier);

/// The same with other nulls than the objective's own. A `start` with lengths stands in for the pilot.
[[nodiscard]] Estimates maximise(Objective& objective, std::span<const Fit> earlier, std::span<const Nesting> nestings,
                                 Estimates start);

/// A maximum without what takes time to find: standard errors, and the values of sites.
[[nodiscard]] Fit sketch_fit(std::string model, Objective& objective, const Estimates& maximum);

/// All that is reported of a maximum.
[[nodiscard]] Fit describe_fit(std::string model, Objective& objective, const Estimates& maximum);

struct RatioTest {
  std::string null;
  std::string alternative;
  double statistic;
  int degrees;
  double p;
  bool on_boundary;  ///< Half of the null distribution has a degree of freedom less.
};

/// The likelihood-ratio test of each nested pair.
[[nodiscard]] std::vector<RatioTest> ratio_tests(std::span<const Fit> fits);

}  // namespace codonbayes
