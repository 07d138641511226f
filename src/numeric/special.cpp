#include "codonbayes/numeric/special.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace codonbayes {

double log_gamma_function(double x) {
  int sign = 0;
  return lgamma_r(x, &sign);
}

double log_sum_exp(std::span<const double> values) {
  const double largest = *std::ranges::max_element(values);
  if (std::isinf(largest)) return largest;
  double sum = 0;
  for (const double value : values) sum += std::exp(value - largest);
  return largest + std::log(sum);
}

void poisson_head(double mean, double tail, int least, int spare, PoissonHead& head) {
  constexpr double kLargestMean = 1e6;
  if (!(mean <= kLargestMean)) {
    throw std::runtime_error(
        "a branch is expected to have over a million events; check the fixed values and the priors");
  }
  auto& probabilities = head.probabilities;
  // Starting at the mode keeps the recurrence clear of underflow at any mean.
  const int mode = static_cast<int>(mean);
  probabilities.resize(mode + 1);
  probabilities[mode] = std::exp(mode == 0 ? -mean : mode * std::log(mean) - mean - log_gamma_function(mode + 1));
  for (int n = mode; n > 0; --n) probabilities[n - 1] = probabilities[n] * n / mean;

  const auto next = [&] { return probabilities.back() * mean / static_cast<double>(probabilities.size()); };
  // Past the mode, a geometric series bounds what is left.
  const auto left_out = [&] { return next() / (1 - mean / static_cast<double>(probabilities.size() + 1)); };
  while (std::ssize(probabilities) < least || left_out() > tail) probabilities.push_back(next());
  head.needed = static_cast<int>(probabilities.size());
  for (int n = 0; n < spare; ++n) probabilities.push_back(next());
}

}  // namespace codonbayes
