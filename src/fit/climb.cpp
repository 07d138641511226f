#include "climb.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <optional>
#include <utility>

#include "quasi_newton.hpp"

namespace codonbayes {
namespace {

constexpr int kMostSteps = 3000;
constexpr int kMostTrials = 12;
constexpr std::size_t kStepsRemembered = 30;
/// Along any one coordinate.
constexpr double kLongestStep = 1;
/// A step counts as having found at least this share of the curvature that it expected, which limits how steps grow.
constexpr double kLeastCurvature = 0.1;

// In units of log-likelihood.
/// After gaining this much, the objective's guess at its curvature is made afresh.
constexpr double kStaleGuess = 0.1;
/// A step that gains this much has left the region that it and the earlier ones describe.
constexpr double kLeap = 5;
constexpr double kStalled = 0.02;
/// Also a squared distance in standard errors. A step that gains less and ends nearer is bound for the known summit.
constexpr double kSameSummit = 1;
/// A climb with a finer tolerance ends on exact values.
constexpr double kRoughTolerance = 0.1;

/// The usual error of a rough log-likelihood, as a share of it.
constexpr double kRoughness = 2e-8;

struct Place {
  Point point;
  double value = 0;
  Vector gradient;
};

Vector difference(Vector first, const Vector& second) {
  add_multiple(-1, second, first);
  return first;
}

class Climb {
 public:
  Climb(Objective& objective, const Point& start)
      : objective_(objective),
        bounds_(objective.bounds()),
        here_(evaluate(start)),
        metric_(objective.information(start)) {}

  Summit run(const Summit& to_beat, double tolerance) {
    double unguessed = 0;
    double gain = HUGE_VAL;
    double gain_before = HUGE_VAL;
    if (!std::isfinite(here_.value) || bounds_.empty()) refine();
    for (int steps = 0; steps < kMostSteps && std::isfinite(here_.value) && !bounds_.empty(); ++steps) {
      const Vector step = next_step();
      const double promise = dot(here_.gradient, step) / 2;
      const double lately = promise + gain + gain_before;
      if (lately < kStalled && here_.value + 10 * (lately + error()) < to_beat.log_likelihood) break;
      if (here_.value < to_beat.log_likelihood && promise < kSameSummit && leads_to(to_beat, step)) break;
      const bool has_arrived = promise < tolerance * 1e-3 || (promise < tolerance / 10 && gain < 3 * tolerance);
      const bool is_blurred = promise < error() && here_.value + kLeap > to_beat.log_likelihood;
      if ((is_blurred || (has_arrived && tolerance < kRoughTolerance)) && refine()) continue;
      if (has_arrived) break;

      std::optional<Place> next = search_along(step);
      if (!next && refine()) continue;
      if (!next && secants_.empty()) break;
      if (!next) {
        secants_.clear();
        continue;
      }
      gain_before = std::exchange(gain, next->value - here_.value);
      remember(*next, step);
      if (gain > kLeap) secants_.clear();
      here_ = std::move(*next);
      if ((unguessed += gain) < kStaleGuess) continue;
      metric_ = Metric(objective_.information(here_.point));
      unguessed = 0;
    }
    return {here_.point, here_.value};
  }

 private:
  Place evaluate(Point point) {
    Vector gradient(point.size());
    const std::optional<double> rough = is_rough_ ? objective_.rough_log_likelihood(point, gradient) : std::nullopt;
    is_rough_ = rough.has_value();
    const double value = rough ? *rough : objective_.log_likelihood(point, gradient);
    const bool has_overflowed = rough && !std::isfinite(value + dot(gradient, gradient));
    return {std::move(point), has_overflowed ? -HUGE_VAL : value, std::move(gradient)};
  }

  [[nodiscard]] double error() const { return is_rough_ ? kRoughness * std::abs(here_.value) : 0; }

  /// Goes over from the objective's rough form to the exact one. Returns whether it had not done so before.
  bool refine() {
    if (!std::exchange(is_rough_, false)) return false;
    here_ = evaluate(here_.point);
    return true;
  }

  Vector next_step() {
    std::vector<Interval> room;
    std::vector<bool> held;
    Vector plain;     // Each coordinate by itself.
    double most = 0;  // That any of them promises.
    for (std::size_t place = 0; place < bounds_.size(); ++place) {
      const auto [lower, upper] = room.emplace_back(
          Interval{bounds_[place].lower - here_.point[place], bounds_[place].upper - here_.point[place]});
      held.push_back(std::abs(here_.gradient[place] > 0 ? upper : lower) < 1e-12);
      plain.push_back(std::clamp(here_.gradient[place] / metric_.diagonal()[place], lower, upper));
      most = std::max(most, plain.back() * here_.gradient[place]);
    }
    // Far from a maximum, the guess is not to be trusted where it is all but flat.
    metric_.hold(std::move(held), std::min(most / 10, std::sqrt(most)));
    for (;; secants_.clear()) {
      Vector step = QuasiNewton(metric_, secants_).step(here_.gradient, room);
      if (dot(step, here_.gradient) > 0) return step;
      if (secants_.empty()) return plain;
    }
  }

  /// The first place that is high enough, going back by parabolas.
  std::optional<Place> search_along(const Vector& step) {
    const double slope = dot(here_.gradient, step);
    double share = 1;
    for (const double change : step) share = std::min(share, kLongestStep / std::abs(change));
    for (int trial = 0; trial < kMostTrials && share * slope > 1e-9 + error(); ++trial) {
      Point point = here_.point;
      for (std::size_t place = 0; place < point.size(); ++place)
        point[place] = std::clamp(point[place] + share * step[place], bounds_[place].lower, bounds_[place].upper);
      Place there = evaluate(std::move(point));
      const double achieved = (there.value - here_.value) / (share * slope);
      if (achieved > 1e-4) return there;
      share *= achieved > -4 ? 0.5 / (1 - achieved) : 0.1;
    }
    return std::nullopt;
  }

  /// Where the surface is too flat or curves upwards, some of the expected fall is added, after Powell (1978).
  void remember(const Place& next, const Vector& planned) {
    Secant secant{difference(next.point, here_.point), difference(here_.gradient, next.gradient)};
    const double slope = dot(secant.step, here_.gradient);
    const double share = slope / dot(planned, here_.gradient);
    const double lacking = kLeastCurvature * share - dot(secant.step, secant.fall) / slope;
    if (lacking > 0) add_multiple(lacking, here_.gradient, secant.fall);
    secants_.push_front(std::move(secant));
    if (secants_.size() > kStepsRemembered) secants_.pop_back();
  }

  [[nodiscard]] bool leads_to(const Summit& summit, const Vector& step) const {
    double distance = 0;
    for (std::size_t place = 0; place < step.size(); ++place)
      distance += std::pow(here_.point[place] + step[place] - summit.point[place], 2) * metric_.diagonal()[place];
    return distance < kSameSummit;
  }

  Objective& objective_;
  std::vector<Interval> bounds_;
  bool is_rough_ = true;
  Place here_;
  Metric metric_;
  std::deque<Secant> secants_;  ///< The latest first.
};

}  // namespace

Summit climb(Objective& objective, const Point& start, const Summit& to_beat, double tolerance) {
  return Climb(objective, start).run(to_beat, tolerance);
}

Point away_from_bounds(const Objective& objective, Point point) {
  const std::vector<Interval> bounds = objective.bounds();
  const Vector information = Metric(objective.information(point)).diagonal();
  for (std::size_t place = 0; place < point.size(); ++place) {
    const auto [lower, upper] = bounds[place];
    const double margin = std::min(1 / std::sqrt(information[place]), (upper - lower) / 3);
    point[place] = std::clamp(point[place], lower + margin, upper - margin);
  }
  return point;
}

double expected_gain(const Objective& objective, const Point& point, std::span<const double> gradient) {
  const std::vector<Interval> bounds = objective.bounds();
  const Vector information = Metric(objective.information(point)).diagonal();
  double gain = 0;
  for (std::size_t place = 0; place < point.size(); ++place) {
    const double step =
        std::clamp(point[place] + gradient[place] / information[place], bounds[place].lower, bounds[place].upper) -
        point[place];
    gain += step * (gradient[place] - step * information[place] / 2);
  }
  return gain;
}

}  // namespace codonbayes
