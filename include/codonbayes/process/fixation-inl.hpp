// Read once for each vector target, after hwy/foreach_target.h.
#if defined(CODONBAYES_PROCESS_FIXATION_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CODONBAYES_PROCESS_FIXATION_INL
#undef CODONBAYES_PROCESS_FIXATION_INL
#else
#define CODONBAYES_PROCESS_FIXATION_INL
#endif

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include <limits>
#include <numbers>

HWY_BEFORE_NAMESPACE();
namespace codonbayes::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <typename V>
struct Fixation {
  V uphill;    ///< h(s) = s / (1 - exp(-s)).
  V downhill;  ///< h(-s) = h(s) exp(-s) = h(s) - s.
};

/// For s >= 0. One series gives both exp(-s) and 1 - exp(-s) without cancellation, for a third of the cost of Highway's
/// Exp and Expm1: exp(-s) = 2^k (1 + rest), where k is whole and the rest is small.
template <typename D, typename V>
HWY_INLINE Fixation<V> fixation(D d, V s) {
  using T = hn::TFromD<D>;
  using Limits = std::numeric_limits<T>;
  constexpr int kTerms = sizeof(T) == sizeof(float) ? 7 : 13;
  const auto all = [d](double value) HWY_ATTR { return hn::Set(d, static_cast<T>(value)); };

  s = hn::Max(s, all(1e-20));
  const V bounded = hn::Min(s, all(-0.68 * Limits::min_exponent));
  // Adding this rounds to a whole number, and leaves that in the last bits with the bias of an exponent.
  const V rounder = all(1 / Limits::epsilon() + (Limits::max_exponent - 1));
  const V shifted = hn::NegMulAdd(bounded, all(std::numbers::log2e), rounder);
  const V power = hn::BitCast(d, hn::ShiftLeft<Limits::digits - 1>(hn::BitCast(hn::RebindToUnsigned<D>(), shifted)));
  const V r = hn::MulSub(rounder - shifted, all(std::numbers::ln2), bounded);

  double factorial = 1;
  for (int n = 2; n <= kTerms; ++n) factorial *= n;
  V series = all(1 / factorial);
#pragma GCC unroll 16
  for (int n = kTerms; n > 1; --n) series = hn::MulAdd(series, r, all(1 / (factorial /= n)));
  const V rest = power * r * series;
  const V uphill = s / (all(1) - power - rest);
  return {uphill, uphill * (power + rest)};
}

}  // namespace codonbayes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
