#include "codonbayes/numeric/random.hpp"

#include <Random123/philox.h>

#include <algorithm>
#include <boost/random/normal_distribution.hpp>
#include <boost/random/poisson_distribution.hpp>
#include <cmath>
#include <cstring>

#include "codonbayes/numeric/special.hpp"

namespace codonbayes {

void Stream::refill() {
  // Two blocks at a time hide the latency of the multiplications.
  const auto block = [&](std::uint64_t number) {
    return r123::Philox4x64()({{number, name_[0], name_[1], name_[2]}}, {{key_[0], key_[1]}});
  };
  const std::array blocks{block(block_), block(block_ + 1)};
  static_assert(sizeof blocks == sizeof words_);
  std::memcpy(words_.data(), blocks.data(), sizeof words_);
  block_ += blocks.size();
  used_ = 0;
}

void Stream::fill_uniform(std::span<float> values) {
  for (; values.size() >= words_.size(); values = values.subspan(words_.size())) {
    refill();
    std::ranges::transform(words_, values.begin(), to_uniform);
    used_ = words_.size();
  }
  for (float& value : values) value = uniform_float();
}

double Stream::normal() { return boost::random::normal_distribution<double>()(*this); }

double Stream::exponential() { return -std::log(uniform()); }

int Stream::poisson(double mean) { return mean > 0 ? boost::random::poisson_distribution<int>(mean)(*this) : 0; }

// Marsaglia and Tsang (2000). Boost's method takes a tangent, a logarithm and an exponential for each of several tries.
double Stream::gamma(double shape) {
  if (shape < 1) return std::exp(log_gamma(shape));
  const double scale = shape - 1.0 / 3;
  const double spread = 1 / std::sqrt(9 * scale);
  while (true) {
    const double x = normal();
    const double root = 1 + spread * x;
    if (root <= 0) continue;
    const double cube = root * root * root;
    const double u = uniform();
    if (u < 1 - 0.0331 * x * x * x * x || std::log(u) < x * x / 2 + scale * (1 - cube + std::log(cube)))
      return scale * cube;
  }
}

double Stream::log_gamma(double shape) {
  return shape >= 1 ? std::log(gamma(shape)) : std::log(gamma(shape + 1)) - exponential() / shape;
}

void Stream::fill_dirichlet(double shape, std::span<double> values) {
  for (double& value : values) value = log_gamma(shape);
  const double log_total = log_sum_exp(values);
  for (double& value : values) value = std::exp(value - log_total);
}

}  // namespace codonbayes
