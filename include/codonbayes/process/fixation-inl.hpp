// Read once for each vector target, after hwy/foreach_target.h.
#if defined(CODONBAYES_PROCESS_FIXATION_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CODONBAYES_PROCESS_FIXATION_INL
#undef CODONBAYES_PROCESS_FIXATION_INL
#else
#define CODONBAYES_PROCESS_FIXATION_INL
#endif

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace codonbayes::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// h(s) = s / (1 - exp(-s)) for s >= 0. The other direction is h(-s) = h(s) - s = h(s) exp(-s).
template <typename D, typename V>
HWY_INLINE V uphill_fixation(D d, V s) {
  using T = hn::TFromD<D>;
  const V minus_s = hn::Neg(hn::Max(s, hn::Set(d, T{1e-20F})));
  return minus_s / hn::Expm1(d, hn::Max(minus_s, hn::Set(d, T{-50})));
}

}  // namespace codonbayes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
