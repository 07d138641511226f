#pragma once

#include <cmath>

#include "codonbayes/data/dataset.hpp"
#include "codonbayes/numeric/random.hpp"

namespace codonbayes {

/// A calibration's density: flat between its bounds, with a power tail below and an exponential one above that keep it
/// continuous (Yang and Rannala 2006). A tail of 0 is a hard bound.
class AgeBounds {
 public:
  /// No bounds.
  AgeBounds() = default;
  AgeBounds(const Calibration& calibration, double default_tail);

  [[nodiscard]] double lower() const { return lower_; }
  [[nodiscard]] double upper() const { return upper_; }

  /// 0 between the bounds.
  [[nodiscard]] double log_density(double age) const {
    if (age < lower_) return (lower_power_ - 1) * std::log(age / lower_);
    return age > upper_ ? -upper_rate_ * (age - upper_) : 0;
  }
  /// Needs an upper bound.
  [[nodiscard]] double draw(Stream& stream) const;

 private:
  double lower_ = 0;
  double upper_ = INFINITY;
  double lower_power_ = INFINITY;
  double upper_rate_ = INFINITY;
};

}  // namespace codonbayes
