#pragma once

#include <cmath>
#include <span>
#include <vector>

namespace codonbayes {

/// std::lgamma, without its write to a global.
[[nodiscard]] double log_gamma_function(double x);

[[nodiscard]] double log_sum_exp(std::span<const double> values);

/// A running product that is turned into a logarithm only when it nears the end of the range.
class LogProduct {
 public:
  void multiply(double factor) {
    if (product_ < 1e-20 || product_ > 1e20) {
      log_ += std::log(product_);
      product_ = 1;
    }
    product_ *= factor;
  }
  [[nodiscard]] double log() const { return log_ + std::log(product_); }

 private:
  double product_ = 1;
  double log_ = 0;
};

/// Poisson probabilities from 0 up.
struct PoissonHead {
  std::vector<double> probabilities;
  int needed = 0;  ///< How many of them leave out less than the tail asked for.
};

/// Gives at least `least` needed probabilities, and `spare` more after those.
void poisson_head(double mean, double tail, int least, int spare, PoissonHead& head);

}  // namespace codonbayes
