#include "codonbayes/numeric/random.hpp"

#include <algorithm>
#include <boost/random/normal_distribution.hpp>
#include <boost/random/poisson_distribution.hpp>
#include <cmath>
#include <cstring>

#include "codonbayes/numeric/special.hpp"

namespace codonbayes {
namespace {

/// Philox4x64-10 (Salmon et al. 2011). Its authors' library is not on conda-forge.
[[gnu::always_inline]] inline std::array<std::uint64_t, 4> philox(std::array<std::uint64_t, 4> words, Stream::Key key) {
#pragma GCC unroll 10
  for (int round = 0; round < 10; ++round) {
    const __uint128_t first = __uint128_t{0xD2E7470EE14C6C93} * words[0];
    const __uint128_t second = __uint128_t{0xCA5A826395121157} * words[2];
    words = {static_cast<std::uint64_t>(second >> 64) ^ words[1] ^ key[0], static_cast<std::uint64_t>(second),
             static_cast<std::uint64_t>(first >> 64) ^ words[3] ^ key[1], static_cast<std::uint64_t>(first)};
    key = {key[0] + 0x9E3779B97F4A7C15, key[1] + 0xBB67AE8584CAA73B};
  }
  return words;
}

}  // namespace

void Stream::refill() {
  // Two blocks at a time hide the latency of the multiplications.
  const auto block = [&](std::uint64_t number) { return philox({number, name_[0], name_[1], name_[2]}, key_); };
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
