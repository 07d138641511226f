#include "climb.hpp"

#include <nlopt.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <memory>
#include <new>

namespace codonbayes {
namespace {

constexpr int kMostRounds = 30;
/// After this many evaluations the scales are found afresh.
constexpr int kRoundLength = 150;
constexpr unsigned kStepsRemembered = 40;
/// Progress is judged over this many improvements.
constexpr std::size_t kWindow = 4;
constexpr double kStalled = 0.02;
/// A squared distance in standard errors, within which a climb is bound for the known summit.
constexpr double kSameSummit = 0.1;

/// One run of the optimiser, on coordinates that are scaled to a curvature near 1.
class Round {
 public:
  Round(Objective& objective, Summit& best, const Summit& to_beat, double tolerance)
      : objective_(objective),
        best_(best),
        to_beat_(to_beat),
        tolerance_(tolerance),
        bounds_(objective.bounds()),
        scales_(objective.information(best.point)) {
    for (double& scale : scales_) scale = std::sqrt(scale);
  }

  /// Returns whether there is nothing more to gain.
  bool run() {
    optimiser_.reset(nlopt_create(NLOPT_LD_LBFGS, static_cast<unsigned>(scales_.size())));
    if (!optimiser_) throw std::bad_alloc();
    Point scaled;
    for (int place = 0; place < std::ssize(scales_); ++place) {
      nlopt_set_lower_bound(optimiser_.get(), place, bounds_[place].lower * scales_[place]);
      nlopt_set_upper_bound(optimiser_.get(), place, bounds_[place].upper * scales_[place]);
      scaled.push_back(best_.point[place] * scales_[place]);
    }
    nlopt_set_min_objective(optimiser_.get(), call_back, this);
    nlopt_set_vector_storage(optimiser_.get(), kStepsRemembered);
    nlopt_set_maxeval(optimiser_.get(), kRoundLength);
    // However the optimiser ends, the best point is kept and judged by its gradient.
    double minimum = 0;
    nlopt_optimize(optimiser_.get(), scaled.data(), &minimum);
    if (failure_) std::rethrow_exception(failure_);
    return lost_ || values_.empty() || values_.back() - values_.front() < tolerance_ ||
           expected_gain(objective_, best_.point, gradient_) < tolerance_;
  }

 private:
  /// No exception may pass through the C library.
  static double call_back(unsigned size, const double* scaled, double* slopes, void* self) {
    auto& round = *static_cast<Round*>(self);
    try {
      return round.evaluate({scaled, size}, slopes);
    } catch (...) {
      round.failure_ = std::current_exception();
      nlopt_force_stop(round.optimiser_.get());
      return 0;
    }
  }

  double evaluate(std::span<const double> scaled, double* slopes) {
    Point point(scaled.size());
    for (std::size_t place = 0; place < point.size(); ++place) {
      point[place] = std::clamp(scaled[place] / scales_[place], bounds_[place].lower, bounds_[place].upper);
    }
    std::vector<double> gradient(point.size());
    const double value = objective_.log_likelihood(point, gradient);
    for (std::size_t place = 0; slopes != nullptr && place < point.size(); ++place)
      slopes[place] = -gradient[place] / scales_[place];
    if (values_.empty() || value > values_.back()) {
      values_.push_back(value);
      best_ = {std::move(point), value};
      gradient_ = std::move(gradient);
      if (has_ended()) nlopt_force_stop(optimiser_.get());
    }
    return -value;
  }

  /// Over so many improvements.
  [[nodiscard]] double progress(std::size_t steps) const {
    return values_.size() > steps ? values_.back() - values_[values_.size() - 1 - steps] : HUGE_VAL;
  }

  [[nodiscard]] bool is_at_known_summit() const {
    if (values_.back() >= to_beat_.log_likelihood) return false;
    double distance = 0;
    for (std::size_t place = 0; place < scales_.size(); ++place)
      distance += std::pow((best_.point[place] - to_beat_.point[place]) * scales_[place], 2);
    return distance < kSameSummit;
  }

  bool has_ended() {
    const double lately = progress(kWindow);
    lost_ = (lately < kStalled && values_.back() + 10 * lately < to_beat_.log_likelihood) || is_at_known_summit();
    // A gradient near 0 confirms the end sooner.
    return lost_ || lately < tolerance_ ||
           (progress(kWindow / 2) < tolerance_ && expected_gain(objective_, best_.point, gradient_) < tolerance_ / 10);
  }

  Objective& objective_;
  Summit& best_;
  const Summit& to_beat_;
  double tolerance_;
  std::vector<Interval> bounds_;
  std::vector<double> scales_;
  std::unique_ptr<nlopt_opt_s, decltype(&nlopt_destroy)> optimiser_{nullptr, nlopt_destroy};
  std::vector<double> values_;    ///< Each that was the best so far.
  std::vector<double> gradient_;  ///< At the best point.
  bool lost_ = false;
  std::exception_ptr failure_;
};

}  // namespace

Summit climb(Objective& objective, const Point& start, const Summit& to_beat, double tolerance) {
  Summit best{start};
  for (int round = 0; round < kMostRounds; ++round) {
    if (Round(objective, best, to_beat, tolerance).run()) break;
  }
  return best;
}

double expected_gain(const Objective& objective, const Point& point, std::span<const double> gradient) {
  const std::vector<Interval> bounds = objective.bounds();
  const std::vector<double> information = objective.information(point);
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
