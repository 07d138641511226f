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

/// Where this many parameters for each start end at a bound, some are often held there only by each other.
constexpr int kManyAtBounds = 25;

int count_at_bounds(const Objective& objective, const Point& point) {
  const std::vector<Interval> bounds = objective.bounds();
  int count = 0;
  for (std::size_t place = 0; place < point.size(); ++place)
    count += static_cast<int>(std::min(point[place] - bounds[place].lower, bounds[place].upper - point[place]) < 1e-9);
  return count;
}

const Fit* fit_of(const std::string& model, std::span<const Fit> fits) {
  const auto found = std::ranges::find(fits, model, &Fit::model);
  return found == fits.end() ? nullptr : &*found;
}

double chi_squared_tail(double statistic, int degrees) {
  return degrees == 0 ? 0 : boost::math::gamma_q(degrees / 2.0, statistic / 2);
}

}  // namespace

double Fit::aic() const { return 2 * (parameters() - log_likelihood); }

double Fit::aicc(std::size_t sites_in_alignment) const {
  const double spare = static_cast<double>(sites_in_alignment) - parameters() - 1;
  return spare > 0 ? aic() + 2.0 * parameters() * (parameters() + 1) / spare : NAN;
}

double Fit::bic(std::size_t sites_in_alignment) const {
  return parameters() * std::log(std::max(1.0, static_cast<double>(sites_in_alignment))) - 2 * log_likelihood;
}

Estimates maximise(Objective& objective, std::span<const Fit> earlier) {
  return maximise(objective, earlier, objective.nestings(), {});
}

Estimates maximise(Objective& objective, std::span<const Fit> earlier, std::span<const Nesting> nestings,
                   Estimates start) {
  Summit best;
  Estimates shared = std::move(start);
  if (const auto pilot = shared.lengths.empty() ? objective.pilot() : nullptr) {
    shared = pilot->estimates_at(climb(*pilot, pilot->point_at({}), {}, kPilotTolerance).point);
  }
  const auto try_from = [&](const Point& point) {
    Summit summit = climb(objective, point, best, kTolerance);
    if (best.point.empty() || summit.log_likelihood > best.log_likelihood) best = std::move(summit);
  };

  std::vector<NamedValues> starts = objective.starts(shared.values);
  for (NamedValues& values : starts) {
    values.insert(shared.values.begin(), shared.values.end());
    try_from(
        objective.point_at({values, best.point.empty() ? shared.lengths : objective.estimates_at(best.point).lengths}));
  }
  if (count_at_bounds(objective, best.point) >= kManyAtBounds * std::ssize(starts))
    try_from(away_from_bounds(objective, best.point));
  for (const Nesting& nesting : nestings) {
    const Fit* const null = fit_of(nesting.null, earlier);
    if (null == nullptr || null->log_likelihood <= best.log_likelihood) continue;
    Estimates embedded = null->estimates;
    nesting.embed(embedded.values);
    try_from(objective.point_at(embedded));
  }
  return objective.estimates_at(best.point);
}

namespace {

Fit fit_at(std::string model, Objective& objective, const Estimates& maximum, bool in_full) {
  const Point point = objective.point_at(maximum);
  std::vector<double> gradient(point.size());
  const std::vector<NamedValue> quantities = objective.quantities(point);
  const double log_likelihood = objective.log_likelihood(point, gradient);
  return {.model = std::move(model),
          .log_likelihood = log_likelihood,
          .optimised = static_cast<int>(point.size()),
          .counted = objective.counted_parameters(),
          .converged = expected_gain(objective, point, gradient) < kUnconverged,
          .estimates = maximum,
          .quantities = quantities,
          .standard_errors =
              in_full ? standard_errors(objective, point, gradient) : std::vector<double>(quantities.size(), NAN),
          .sites = in_full ? objective.site_columns(point) : std::vector<SiteColumn>(),
          .nestings = objective.nestings()};
}

}  // namespace

Fit sketch_fit(std::string model, Objective& objective, const Estimates& maximum) {
  return fit_at(std::move(model), objective, maximum, /*in_full=*/false);
}

Fit describe_fit(std::string model, Objective& objective, const Estimates& maximum) {
  return fit_at(std::move(model), objective, maximum, /*in_full=*/true);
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
