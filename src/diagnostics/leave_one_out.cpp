#include "codonbayes/diagnostics/leave_one_out.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "codonbayes/numeric/special.hpp"

namespace codonbayes {
namespace {

struct GeneralizedPareto {
  double shape;
  double scale;

  [[nodiscard]] double quantile(double probability) const {
    return scale * std::expm1(-shape * std::log1p(-probability)) / shape;
  }
};

/// Zhang and Stephens (2009), with the shape drawn towards 0.5 as if by ten more values. They are in ascending order.
GeneralizedPareto fit_pareto(std::span<const double> values) {
  const auto count = static_cast<double>(values.size());
  const double quartile = values[static_cast<std::size_t>(count / 4 - 0.5)];
  if (!(quartile > values.front())) return {NAN, NAN};
  const auto shape_at = [&](double theta) {
    double sum = 0;
    for (const double value : values) sum += std::log1p(-theta * value);
    return sum / count;
  };
  const int points = 30 + static_cast<int>(std::sqrt(count));
  std::vector<double> thetas(points);
  std::vector<double> profile(points);
  for (int point = 0; point < points; ++point) {
    thetas[point] = 1 / values.back() + (1 - std::sqrt(points / (point + 0.5))) / (3 * quartile);
    const double shape = shape_at(thetas[point]);
    profile[point] = count * (std::log(-thetas[point] / shape) - shape - 1);
  }
  const double total = log_sum_exp(profile);
  double theta = 0;
  for (int point = 0; point < points; ++point) theta += thetas[point] * std::exp(profile[point] - total);
  const double shape = shape_at(theta);
  return {(count * shape + 10 * 0.5) / (count + 10), -shape / theta};
}

}  // namespace

PointLoo leave_one_out(std::span<const double> log_likelihoods) {
  std::vector<double> falling(log_likelihoods.begin(), log_likelihoods.end());
  std::ranges::sort(falling, std::greater());
  const auto draws = static_cast<double>(falling.size());
  std::vector<double> log_ratios(falling.size());
  std::ranges::transform(falling, log_ratios.begin(), [&](double value) { return falling.back() - value; });

  const auto tail = std::span(log_ratios).last(static_cast<std::size_t>(std::min(draws / 5, 3 * std::sqrt(draws))));
  const double cut = std::exp(log_ratios[log_ratios.size() - tail.size() - 1]);
  std::vector<double> excesses(tail.size());
  std::ranges::transform(tail, excesses.begin(), [&](double value) { return std::exp(value) - cut; });
  GeneralizedPareto fit = fit_pareto(excesses);
  // A tail so steep that its lower part vanishes beside its top is not flat.
  if (std::isnan(fit.shape) && cut == 0) fit.shape = INFINITY;
  for (std::size_t place = 0; place < tail.size() && std::isfinite(fit.shape); ++place) {
    const double probability = (static_cast<double>(place) + 0.5) / static_cast<double>(tail.size());
    tail[place] = std::min(0.0, std::log(cut + fit.quantile(probability)));
  }

  const double lpd = log_sum_exp(falling) - std::log(draws);
  std::ranges::transform(falling, log_ratios, falling.begin(), std::plus());
  return {log_sum_exp(falling) - log_sum_exp(log_ratios), lpd, fit.shape};
}

double highest_reliable_k(std::size_t draws) { return std::min(0.7, 1 - 1 / std::log10(draws)); }

}  // namespace codonbayes
