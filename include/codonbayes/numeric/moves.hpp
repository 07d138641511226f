#pragma once

#include <cmath>

#include "codonbayes/numeric/random.hpp"

namespace codonbayes {

/// A symmetric step of variance about 1 that avoids lengths near 0, which waste an evaluation (Yang and Rodriguez
/// 2013).
inline constexpr double kBactrianGap = 0.6;
inline constexpr double kBactrianSpread = 0.75;
inline double bactrian_step(Stream& stream) {
  const double u = 2 * stream.uniform() - 1;
  return std::copysign(kBactrianGap, u) + kBactrianSpread * u;
}

/// Steps of this many standard deviations of the target mix best.
inline constexpr double kBestStep = 2.3;

/// A Metropolis chain on some variables, which `log_density()` reads. Each move takes the standard deviation that it
/// expects on its own scale; that guess must not depend on the variables moved.
template <typename LogDensity>
class Metropolis {
 public:
  Metropolis(Stream& stream, LogDensity log_density)
      : stream_(stream), log_density_(log_density), current_(log_density_()) {}

  void shift(double& value, double deviation) {
    const double old = value;
    value += step(deviation);
    if (!accept(0)) value = old;
  }

  /// Moves the logarithm of a positive value.
  void scale(double& value, double deviation) {
    const double old = value;
    const double log_factor = step(deviation);
    value *= std::exp(log_factor);
    if (!accept(log_factor)) value = old;
  }

  /// Moves the log ratio of two positive values and keeps their sum.
  void transfer(double& first, double& second, double deviation) {
    const double old_first = first;
    const double old_second = second;
    first *= std::exp(step(deviation));
    const double restore_sum = (old_first + old_second) / (first + second);
    first *= restore_sum;
    second *= restore_sum;
    if (accept(std::log(first / old_first * restore_sum))) return;
    first = old_first;
    second = old_second;
  }

  /// Tests a change that the caller has made, and must undo if it fails.
  bool accept(double log_hastings) {
    const double proposed = log_density_();
    if (!stream_.accept(proposed - current_ + log_hastings)) return false;
    current_ = proposed;
    return true;
  }

 private:
  double step(double deviation) { return kBestStep * deviation * bactrian_step(stream_); }

  Stream& stream_;
  LogDensity log_density_;
  double current_;
};

/// A reversible move on a standard normal variate that lands on the far side of 0 (Adler 1981). Where a parameter and
/// its augmented data hold each other back, this doubles the speed of a Gibbs draw.
inline double overrelax_normal(double value, Stream& stream) {
  constexpr double kCorrelation = -0.98;
  return kCorrelation * value + std::sqrt(1 - kCorrelation * kCorrelation) * stream.normal();
}

/// The same for a gamma variate of rate 1.
[[nodiscard]] double overrelax_gamma(double value, double shape, Stream& stream);

}  // namespace codonbayes
