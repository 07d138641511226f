#pragma once

#include <deque>
#include <span>
#include <vector>

#include "codonbayes/core/objective.hpp"
#include "metric.hpp"

namespace codonbayes {

/// A step, and how much the gradient fell along it.
struct Secant {
  Vector step;
  Vector fall;
};

/// The quadratic model of L-BFGS, which starts from a metric in place of a diagonal.
class QuasiNewton {
 public:
  /// The latest secant is the first. Steps leave alone the coordinates that the metric holds.
  QuasiNewton(const Metric& metric, const std::deque<Secant>& secants);

  /// To the model's maximum, with each change within its `room`. Any number of them may reach an end of it.
  [[nodiscard]] Vector step(const Vector& gradient, std::span<const Interval> room) const;

 private:
  [[nodiscard]] Vector free_step(Vector gradient) const;
  void pin(std::span<const std::size_t> places, Vector missing, Vector& step) const;

  const Metric& metric_;
  std::vector<Secant> secants_;  ///< Scaled so that the product of each step and fall is 1.
  double scale_ = 1;
};

}  // namespace codonbayes
