#include "count_signals.hpp"

#include <algorithm>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>

namespace codonbayes {
namespace {

/// The share of the information in the counts that is left when only the tips are seen.
constexpr double kSeen = 0.85;

}  // namespace

double signal_of(double mean) { return 2 * std::sqrt(std::max(mean, 0.0)); }

MixedCount::MixedCount(std::span<const double> lengths, double saturation, double fastest) {
  for (const double length : lengths) {
    total_ += length;
    typical_ += length * length / saturation;
  }
  typical_ /= std::max(total_, 1e-300);
  highest_ = mean_at(fastest);
}

// On the scale of square roots, this grows as the lengths' own coordinates do.
double MixedCount::mean_at(double speed) const {
  const double root = std::sqrt(std::max(typical_ * speed, 1e-12));
  return kSeen * total_ * speed * std::pow(std::asinh(root) / root, 2);
}

void MixedCount::add_signals(std::span<const double> weights, std::span<const double> speeds, Signals& signals) const {
  if (speeds.size() == 1) return signals.push_back(signal_of(mean_at(speeds[0])));
  std::vector<double> means;
  for (const double speed : speeds) means.push_back(std::max(mean_at(speed), 1e-300));
  // A count stands for those within a standard deviation of it.
  for (int count = 0, width = 1; count < highest_ + 4 * std::sqrt(highest_) + 4; count += width) {
    width = std::max(1, static_cast<int>(std::sqrt(count)));
    const double log_factorial = boost::math::lgamma(count + 1.0);
    double probability = 0;
    for (std::size_t one = 0; one < means.size(); ++one)
      probability += weights[one] * std::exp(count * std::log(means[one]) - means[one] - log_factorial);
    signals.push_back(signal_of(width * probability));
  }
}

}  // namespace codonbayes
