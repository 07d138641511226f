#include "age_bounds.hpp"

#include <algorithm>
#include <array>
#include <numbers>

namespace codonbayes {
namespace {

/// The integral of 1 / (1 + x^2) from the bound up.
double cauchy_angle(AgeBounds::Cauchy cauchy) {
  return std::numbers::pi / 2 + std::atan(cauchy.offset / cauchy.spread);
}

}  // namespace

AgeBounds::AgeBounds(const Calibration& calibration, double default_tail, std::optional<Cauchy> cauchy)
    : lower_(calibration.lower), upper_(calibration.upper) {
  const double lower_tail = lower_ > 0 ? calibration.lower_tail.value_or(default_tail) : 0;
  const double upper_tail = std::isfinite(upper_) ? calibration.upper_tail.value_or(default_tail) : 0;
  // A lower bound alone has no mass to take a share of. At a tail of 2.5%, nine tenths of the tail then lies within a
  // tenth of the bound.
  double height = std::isfinite(upper_) ? (1 - lower_tail - upper_tail) / (upper_ - lower_)
                                        : 0.025 * std::log(0.1) / std::log(0.9) / lower_;
  if (cauchy && lower_ > 0 && std::isinf(upper_)) {
    cauchy_ = cauchy;
    log_height_at_lower_ = log_density(lower_);
    height = (1 - lower_tail) * std::exp(log_height_at_lower_) / (lower_ * cauchy->spread * cauchy_angle(*cauchy));
  }
  // A power under 1 would make ages likelier the further they fall below the bound.
  if (lower_tail > 0) lower_power_ = std::max(1.0, height * lower_ / lower_tail);
  if (upper_tail > 0) upper_rate_ = height / upper_tail;
}

double AgeBounds::draw(Stream& stream) const {
  const double middle = cauchy_ ? lower_ * cauchy_->spread * cauchy_angle(*cauchy_) : upper_ - lower_;
  switch (stream.pick(std::array{std::exp(log_height_at_lower_) * lower_ / lower_power_, middle, 1 / upper_rate_})) {
    case 0:
      return lower_ * std::pow(stream.uniform(), 1 / lower_power_);
    case 1:
      if (!cauchy_) return lower_ + (upper_ - lower_) * stream.uniform();
      return lower_ * (1 + cauchy_->offset + cauchy_->spread / std::tan(cauchy_angle(*cauchy_) * stream.uniform()));
    default:
      return upper_ + stream.exponential() / upper_rate_;
  }
}

}  // namespace codonbayes
