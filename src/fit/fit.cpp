#include "codonbayes/fit/fit.hpp"

#include <algorithm>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>

#include "climb.hpp"
#include "standard_errors.hpp"

namespace codonbayes {
namespace {

// In units of log-likelihood.
constexpr double kTolerance = 1e-4;
constexpr double kPilotTolerance = 0.5;
constexpr double kUnconverged = 0.01;

const Fit* fit_of(const std::string& model, std::span<const Fit> fits) {
  const auto found = std::ranges::find(fits, model, &Fit::model);
  return found == fits.end() ? nullptr : &*found;
}

double chi_squared_tail(double statistic, int degrees) {
  return degrees == 0 ? 0 : boost::math::gamma_q(degrees / 2.0, statistic / 2);
}

}  // namespace

double Fit::aic() const { return 2 * (parameters() - log_likelihood); }

double Fit::bic(std::size_t sites_in_alignment) const {
  return parameters() * std::log(static_cast<double>(sites_in_alignment)) - 2 * log_likelihood;
}

Estimates maximise(Objective& objective, std::span<const Fit> earlier) {
  Summit best;
  Estimates shared;
  if (const auto pilot = objective.pilot()) {
    shared = pilot->estimates_at(climb(*pilot, pilot->point_at({}), {}, kPilotTolerance).point);
  }
  const auto try_from = [&](const Point& start) {
    Summit summit = climb(objective, start, best, kTolerance);
    if (best.point.empty() || summit.log_likelihood > best.log_likelihood) best = std::move(summit);
  };

  for (NamedValues& start : objective.starts(shared.values)) {
    start.insert(shared.values.begin(), shared.values.end());
    try_from(
        objective.point_at({start, best.point.empty() ? shared.lengths : objective.estimates_at(best.point).lengths}));
  }
  for (const Nesting& nesting : objective.nestings()) {
    const Fit* const null = fit_of(nesting.null, earlier);
    if (null == nullptr || null->log_likelihood <= best.log_likelihood) continue;
    Estimates embedded = null->estimates;
    nesting.embed(embedded.values);
    try_from(objective.point_at(embedded));
  }
  return objective.estimates_at(best.point);
}

Fit describe_fit(std::string model, Objective& objective, const Estimates& maximum) {
  const Point point = objective.point_at(maximum);
  std::vector<double> gradient(point.size());
  const double log_likelihood = objective.log_likelihood(point, gradient);
  return {.model = std::move(model),
          .log_likelihood = log_likelihood,
          .optimised = static_cast<int>(point.size()),
          .counted = objective.counted_parameters(),
          .converged = expected_gain(objective, point, gradient) < kUnconverged,
          .estimates = maximum,
          .quantities = objective.quantities(point),
          .standard_errors = standard_errors(objective, point, gradient),
          .sites = objective.site_columns(point),
          .nestings = objective.nestings()};
}

std::vector<RatioTest> ratio_tests(std::span<const Fit> fits) {
  std::vector<RatioTest> tests;
  for (const Fit& fit : fits) {
    for (const Nesting& nesting : fit.nestings) {
      const Fit* const null = fit_of(nesting.null, fits);
      if (null == nullptr || null->parameters() >= fit.parameters()) continue;
      const int degrees = fit.parameters() - null->parameters();
      // Fits that differ by less than their own accuracy are the same fit.
      const double gain = fit.log_likelihood - null->log_likelihood;
      const double statistic = gain < kTolerance ? 0 : 2 * gain;
      const double p = (chi_squared_tail(statistic, degrees) +
                        chi_squared_tail(statistic, degrees - (nesting.on_boundary ? 1 : 0))) /
                       2;
      tests.push_back({null->model, fit.model, statistic, degrees, statistic == 0 ? 1 : p, nesting.on_boundary});
    }
  }
  return tests;
}

}  // namespace codonbayes
