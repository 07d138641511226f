// What the kernels on rows of doubles share. It is read once for each of Highway's targets, after highway.h.
#if defined(CODONBAYES_DOUBLE_LANES) == defined(HWY_TARGET_TOGGLE)
#ifdef CODONBAYES_DOUBLE_LANES
#undef CODONBAYES_DOUBLE_LANES
#else
#define CODONBAYES_DOUBLE_LANES
#endif

#include <hwy/highway.h>

#include <type_traits>

#include "codonbayes/numeric/float_matrix.hpp"

HWY_BEFORE_NAMESPACE();
namespace codonbayes::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Doubles = hn::ScalableTag<double>;
using Lanes = hn::Vec<Doubles>;
inline constexpr int kWidth = hn::MaxLanes(Doubles());

HWY_INLINE Lanes load(const double* from) { return hn::Load(Doubles(), from); }
HWY_INLINE void store(Lanes values, double* to) { hn::Store(values, Doubles(), to); }
HWY_INLINE double sum_of(Lanes values) { return hn::GetLane(hn::SumOfLanes(Doubles(), values)); }

/// Calls `work(at, vectors)` for runs of columns. `vectors` is a constant, so a run can be held in registers.
template <typename Work>
HWY_INLINE void in_runs(std::ptrdiff_t stride, const Work& work) {
  constexpr int kPadded = DoubleMatrix::kPadding / kWidth;
  std::ptrdiff_t at = 0;
  for (; at + 8 * kWidth <= stride; at += 8 * kWidth) work(at, std::integral_constant<int, 8>());
  for (; at < stride; at += kPadded * kWidth) work(at, std::integral_constant<int, kPadded>());
}

}  // namespace codonbayes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
