#include <array>
#include <numbers>

#include "codonbayes/numeric/random.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "vector_random.cpp"
#include <hwy/foreach_target.h>
// The next headers are read once for each target, so they follow foreach_target.h.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace codonbayes::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Rejection from the distribution function (1 - exp(-g))^shape (Kundu and Gupta 2007), which accepts 88% or more for a
// shape below 1. With y = 1 - exp(-g), the ratio of the densities is (g / y)^(shape - 1).
void fill_small_log_gamma(Stream& stream, float shape, std::span<float> values) {
  constexpr std::size_t kBatch = 16;
  const hn::CappedTag<float, kBatch> d;
  HWY_ALIGN std::array<float, 2 * kBatch> batch;
  float* const candidates = batch.data();
  float* const margins = batch.data() + kBatch;
  std::size_t filled = 0;
  while (filled < values.size()) {
    stream.fill_uniform(batch);
    for (std::size_t i = 0; i < kBatch; i += hn::Lanes(d)) {
      const auto log_y = hn::Log(d, hn::Load(d, candidates + i)) / hn::Set(d, shape);
      const auto y = hn::Min(hn::Exp(d, hn::Max(log_y, hn::Set(d, -20.0F))), hn::Set(d, 1 - 0x1p-24F));
      const auto log_ratio = hn::Log(d, hn::Neg(hn::Log1p(d, hn::Neg(y))) / y);
      hn::Store(log_y + log_ratio, d, candidates + i);
      hn::Store(hn::Set(d, shape - 1) * log_ratio - hn::Log(d, hn::Load(d, margins + i)), d, margins + i);
    }
    for (std::size_t i = 0; i < kBatch && filled < values.size(); ++i) {
      values[filled] = candidates[i];
      filled += margins[i] > 0 ? 1 : 0;
    }
  }
}

void negate_logarithms(std::span<float> values) {
  const hn::CappedTag<float, 16> d;
  for (std::size_t i = 0; i < values.size(); i += hn::Lanes(d)) {
    hn::StoreU(hn::Neg(hn::Log(d, hn::LoadU(d, &values[i]))), d, &values[i]);
  }
}

// The method of Box and Muller, on the two halves.
void make_normal(std::span<float> uniforms) {
  const hn::CappedTag<float, 16> d;
  const std::size_t half = uniforms.size() / 2;
  for (std::size_t i = 0; i < half; i += hn::Lanes(d)) {
    const auto radius = hn::Sqrt(hn::Set(d, -2.0F) * hn::Log(d, hn::LoadU(d, &uniforms[i])));
    const auto angle = hn::Set(d, 2 * std::numbers::pi_v<float>) * hn::LoadU(d, &uniforms[half + i]);
    hn::StoreU(radius * hn::Cos(d, angle), d, &uniforms[i]);
    hn::StoreU(radius * hn::Sin(d, angle), d, &uniforms[half + i]);
  }
}

}  // namespace codonbayes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace codonbayes {

HWY_EXPORT(fill_small_log_gamma);
HWY_EXPORT(negate_logarithms);
HWY_EXPORT(make_normal);

void Stream::fill_normal(std::span<float> values) {
  fill_uniform(values);
  HWY_DYNAMIC_DISPATCH(make_normal)(values);
}

void Stream::fill_exponential(std::span<float> values) {
  fill_uniform(values);
  HWY_DYNAMIC_DISPATCH(negate_logarithms)(values);
}

void Stream::fill_log_gamma(double shape, std::span<float> values) {
  if (shape < 1) {
    HWY_DYNAMIC_DISPATCH(fill_small_log_gamma)(*this, static_cast<float>(shape), values);
  } else {
    for (float& value : values) value = static_cast<float>(log_gamma(shape));
  }
}

}  // namespace codonbayes
#endif
