#include "allocation.hpp"

#include <algorithm>
#include <array>

#include "codonbayes/numeric/parallel.hpp"
#include "partition_prior.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "allocation.cpp"
#include <hwy/foreach_target.h>
// The next headers are read once for each target, so they follow foreach_target.h.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace codonbayes::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::ScalableTag<float>;
using Vector = hn::Vec<Floats>;
constexpr int kLanes = hn::MaxLanes(Floats());

/// The site's log densities under the next `kVectors` vectors of columns. Returns their lanewise maximum with `best`.
template <int kVectors>
HWY_INLINE Vector score(std::span<const SiteStatistics::Term> terms, const FloatMatrix& table, const float* log_weights,
                        int column, float* scores, Vector best) {
  const Floats d;
  Vector sums[kVectors];
  for (int i = 0; i < kVectors; ++i) sums[i] = hn::Load(d, log_weights + column + i * kLanes);
  for (const auto [row, value] : terms) {
    const float* const entries = table[row] + column;
    for (int i = 0; i < kVectors; ++i)
      sums[i] = hn::MulAdd(hn::Set(d, value), hn::Load(d, entries + i * kLanes), sums[i]);
  }
  for (int i = 0; i < kVectors; ++i) {
    hn::Store(sums[i], d, scores + column + i * kLanes);
    best = hn::Max(best, sums[i]);
  }
  return best;
}

/// Draws a column from log weights, first its lane and then its vector, so that no sum runs across all columns.
HWY_INLINE int pick_column(float* scores, int columns, Vector best, Stream& stream) {
  const Floats d;
  best = hn::MaxOfLanes(d, best);
  Vector sums = hn::Zero(d);
  for (int column = 0; column < columns; column += kLanes) {
    sums += hn::Exp(d, hn::Max(hn::Load(d, scores + column) - best, hn::Set(d, -60.0F)));
    hn::Store(sums, d, scores + column);
  }
  const int lane = stream.pick(std::span<const float, kLanes>(scores + columns - kLanes, kLanes));
  const float threshold = stream.uniform_float() * scores[columns - kLanes + lane];
  int vectors_before = 0;
  for (int column = lane; column < columns - kLanes; column += kLanes)
    vectors_before += scores[column] < threshold ? 1 : 0;
  return vectors_before * kLanes + lane;
}

void allocate_sites(const SiteStatistics& sites, int begin, int end, const FloatMatrix& table, const float* log_weights,
                    Stream& stream, std::span<int> allocation) {
  const int columns = (table.columns() + kLanes - 1) / kLanes * kLanes;
  FloatMatrix buffer(1, columns);
  float* const scores = buffer[0];
  for (int site = begin; site < end; ++site) {
    if (log_weights[allocation[site]] == kClosed) continue;
    const auto terms = sites.of(site);
    Vector best = hn::Set(Floats(), kClosed);
    int column = 0;
    for (; column + 8 * kLanes <= columns; column += 8 * kLanes)
      best = score<8>(terms, table, log_weights, column, scores, best);
    if (column + 4 * kLanes <= columns) {
      best = score<4>(terms, table, log_weights, column, scores, best);
      column += 4 * kLanes;
    }
    if (column + 2 * kLanes <= columns) {
      best = score<2>(terms, table, log_weights, column, scores, best);
      column += 2 * kLanes;
    }
    if (column < columns) best = score<1>(terms, table, log_weights, column, scores, best);
    allocation[site] = pick_column(scores, columns, best, stream);
  }
}

}  // namespace codonbayes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace codonbayes {

HWY_EXPORT(allocate_sites);

void draw_allocation(const SiteStatistics& sites, const FloatMatrix& table, std::span<const float> log_weights,
                     const StreamFamily& streams, std::span<int> allocation) {
  constexpr int kSitesAtATime = 256;
  sites.require_fresh();
  FloatMatrix padded(1, table.columns());
  std::ranges::fill(padded.all(), kClosed);
  std::ranges::copy(log_weights, padded[0]);
  parallel_ranges(sites.sites(), kSitesAtATime, [&](int begin, int end) {
    Stream stream = streams.at(begin);
    HWY_DYNAMIC_DISPATCH(allocate_sites)(sites, begin, end, table, padded[0], stream, allocation);
  });
}

}  // namespace codonbayes
#endif
