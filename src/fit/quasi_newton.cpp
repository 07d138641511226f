#include "quasi_newton.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace codonbayes {
namespace {

constexpr int kMostPinnings = 8;
constexpr int kMostConjugateSteps = 30;

}  // namespace

QuasiNewton::QuasiNewton(const Metric& metric, const std::deque<Secant>& secants) : metric_(metric) {
  for (Secant secant : secants) {
    const double whole = dot(secant.step, secant.fall);
    for (std::size_t place = 0; place < secant.step.size(); ++place) {
      if (metric.held()[place]) secant.step[place] = secant.fall[place] = 0;
    }
    // A secant that lay mostly along what is now held says little of the rest.
    const double rest = dot(secant.step, secant.fall);
    if (!(rest > std::abs(whole) / 2)) continue;
    for (Vector* half : {&secant.step, &secant.fall}) {
      for (double& value : *half) value /= std::sqrt(rest);
    }
    secants_.push_back(std::move(secant));
  }
  if (secants_.empty()) return;
  const Vector standard = metric.standard_slopes(secants_.front().fall);
  scale_ = 1 / dot(standard, standard);
}

// The two loops of Nocedal (1980).
Vector QuasiNewton::free_step(Vector gradient) const {
  Vector parts;
  for (const auto& [taken, fall] : secants_) {
    parts.push_back(dot(taken, gradient));
    add_multiple(-parts.back(), fall, gradient);
  }
  Vector step = metric_.step_of(metric_.standard_slopes(gradient));
  for (double& change : step) change *= scale_;
  for (std::size_t one = secants_.size(); one-- > 0;)
    add_multiple(parts[one] - dot(secants_[one].fall, step), secants_[one].step, step);
  return step;
}

// Adds what is `missing` at the places, and lets the other coordinates make up for it. Conjugate gradients find the
// forces that this takes.
void QuasiNewton::pin(std::span<const std::size_t> places, Vector missing, Vector& step) const {
  Vector force(step.size());
  double last = HUGE_VAL;
  double enough = 0;
  for (int iteration = 0; iteration < kMostConjugateSteps; ++iteration) {
    double left = 0;
    for (const std::size_t place : places) left += missing[place] * missing[place] * metric_.diagonal()[place];
    if (iteration == 0) enough = 1e-6 * left;
    if (left <= enough) return;
    for (const std::size_t place : places)
      force[place] = missing[place] * metric_.diagonal()[place] + left / last * force[place];
    last = left;
    const Vector response = free_step(force);
    const double share = left / dot(force, response);
    add_multiple(share, response, step);
    add_multiple(-share, response, missing);
  }
}

Vector QuasiNewton::step(const Vector& gradient, std::span<const Interval> room) const {
  Vector step = free_step(gradient);
  std::vector<std::size_t> places;
  std::vector<bool> is_pinned(step.size());
  Vector ends(step.size());
  for (int round = 0; round < kMostPinnings; ++round) {
    const std::size_t known = places.size();
    Vector missing(step.size());
    for (std::size_t place = 0; place < step.size(); ++place) {
      if (!is_pinned[place]) ends[place] = std::clamp(step[place], room[place].lower, room[place].upper);
      missing[place] = ends[place] - step[place];
      if (is_pinned[place] || missing[place] == 0) continue;
      is_pinned[place] = true;
      places.push_back(place);
    }
    if (places.size() == known || round + 1 == kMostPinnings) break;
    pin(places, std::move(missing), step);
  }
  return ends;
}

}  // namespace codonbayes
