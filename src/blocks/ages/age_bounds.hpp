#pragma once

#include <cmath>
#include <optional>

#include "codonbayes/data/dataset.hpp"
#include "codonbayes/numeric/random.hpp"

namespace codonbayes {

/// A calibration's density: flat between its bounds, with a power tail below and an exponential one above that keep it
/// continuous (Yang and Rannala 2006). A tail of 0 is a hard bound.
class AgeBounds {
 public:
  /// The density above a lower bound alone (Inoue, Donoghue and Yang 2010), in multiples of that bound.
  struct Cauchy {
    double offset;
    double spread;
  };

  /// No bounds.
  AgeBounds() = default;
  /// Without `cauchy`, the density above a lower bound alone is flat.
  AgeBounds(const Calibration& calibration, double default_tail, std::optional<Cauchy> cauchy = {});

  [[nodiscard]] double lower() const { return lower_; }
  [[nodiscard]] double upper() const { return upper_; }

  /// 0 at its highest, which is all the way between two bounds.
  [[nodiscard]] double log_density(double age) const {
    if (age < lower_) return log_height_at_lower_ + (lower_power_ - 1) * std::log(age / lower_);
    if (cauchy_) return -std::log1p(std::pow((age / lower_ - 1 - cauchy_->offset) / cauchy_->spread, 2));
    return age > upper_ ? -upper_rate_ * (age - upper_) : 0;
  }
  /// Needs an upper bound or a Cauchy density.
  [[nodiscard]] double draw(Stream& stream) const;

 private:
  double lower_ = 0;
  double upper_ = INFINITY;
  double lower_power_ = INFINITY;
  double upper_rate_ = INFINITY;
  std::optional<Cauchy> cauchy_;
  double log_height_at_lower_ = 0;
};

}  // namespace codonbayes
