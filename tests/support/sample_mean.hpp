#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

namespace codonbayes {

/// Correct code misses by five standard errors less than once in a million comparisons.
inline constexpr double kStandardErrors = 5;

/// The mean of independent values.
class SampleMean {
 public:
  void add(double value) {
    ++count_;
    sum_ += value;
    squares_ += value * value;
  }
  [[nodiscard]] double mean() const { return sum_ / count_; }
  [[nodiscard]] double standard_error() const {
    return std::sqrt(std::max(0.0, squares_ / count_ - mean() * mean()) / (count_ - 1));
  }
  /// `grain` is what one rare event adds to a value. The sample's own error says too little if it has few of those.
  [[nodiscard]] testing::AssertionResult agrees_with(double expected, double grain = 0) const {
    const double tolerance = kStandardErrors * std::hypot(standard_error(), kStandardErrors * grain / count_);
    if (std::abs(mean() - expected) <= tolerance) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "mean " << mean() << " is not within " << tolerance << " of " << expected;
  }

 private:
  double count_ = 0;
  double sum_ = 0;
  double squares_ = 0;
};

}  // namespace codonbayes
