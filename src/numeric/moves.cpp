#include "codonbayes/numeric/moves.hpp"

namespace codonbayes {

// With value = d (1 + c z)^3, z is nearly standard normal (Marsaglia and Tsang 2000). The proposal leaves that normal
// law invariant, so the test is on the ratio of the true density of z to it.
double overrelax_gamma(double value, double shape, Stream& stream) {
  // Far out in the upper tail there is no far side to go to, and a skewed law is often there. A fresh draw gets back.
  constexpr double kLeastShape = 3;
  constexpr double kShareFresh = 0.125;
  if (shape < kLeastShape || stream.uniform() < kShareFresh) return stream.gamma(shape);
  const double d = shape - 1.0 / 3;
  const double c = 1 / std::sqrt(9 * d);
  const double old_root = std::cbrt(value / d);
  const double old_z = (old_root - 1) / c;
  const double z = overrelax_normal(old_z, stream);
  const double root = 1 + c * z;
  if (root <= 0) return value;
  const double proposed = d * root * root * root;
  const double log_ratio = (z * z - old_z * old_z) / 2 - (proposed - value) + 3 * d * std::log(root / old_root);
  return stream.accept(log_ratio) ? proposed : value;
}

}  // namespace codonbayes
