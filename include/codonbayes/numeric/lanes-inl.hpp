// What the kernels on rows of floats or doubles share. It is read once for each of Highway's targets, after highway.h.
#if defined(CODONBAYES_LANES) == defined(HWY_TARGET_TOGGLE)
#ifdef CODONBAYES_LANES
#undef CODONBAYES_LANES
#else
#define CODONBAYES_LANES
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <type_traits>

#include "codonbayes/numeric/float_matrix.hpp"

HWY_BEFORE_NAMESPACE();
namespace codonbayes::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <typename Real>
using Tag = hn::ScalableTag<Real>;
template <typename Real>
using Lanes = hn::Vec<Tag<Real>>;
template <typename Real>
inline constexpr int kWidth = hn::MaxLanes(Tag<Real>());

template <typename Real>
HWY_INLINE Lanes<Real> load(const Real* from) {
  return hn::Load(Tag<Real>(), from);
}

template <typename Real>
HWY_INLINE void store(Lanes<Real> values, Real* to) {
  hn::Store(values, Tag<Real>(), to);
}

template <typename Vector>
HWY_INLINE auto sum_of(Vector values) {
  return hn::GetLane(hn::SumOfLanes(hn::DFromV<Vector>(), values));
}

/// Calls `work(at, vectors)` for runs of columns. `vectors` is a constant, so a run can be held in registers.
template <typename Real, typename Work>
HWY_INLINE void in_runs(std::ptrdiff_t stride, const Work& work) {
  constexpr int kPadded = PaddedMatrix<Real>::kPadding / kWidth<Real>;
  constexpr int kMost = std::min(8, 64 / kWidth<Real>);
  std::ptrdiff_t at = 0;
  for (; at + kMost * kWidth<Real> <= stride; at += kMost * kWidth<Real>)
    work(at, std::integral_constant<int, kMost>());
  for (; at < stride; at += kPadded * kWidth<Real>) work(at, std::integral_constant<int, kPadded>());
}

}  // namespace codonbayes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
