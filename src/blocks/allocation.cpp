#include "allocation.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <stdexcept>

#include "codonbayes/numeric/parallel.hpp"
#include "partition_prior.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "allocation.cpp"
#include <hwy/foreach_target.h>
// The next header is read once for each target, so it follows foreach_target.h.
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

/// At least exp(x), and at most 6.2% more, for x <= 0: the straight line between the powers of two on either side,
/// which is what the bits of a float give when they are read as an integer.
HWY_INLINE Vector bound_on_exp(Vector x) {
  const Floats d;
  constexpr float kMantissa = 1 << 23;
  constexpr float kRoundingMargin = 256;
  const Vector bits = hn::MulAdd(hn::Max(x, hn::Set(d, -60.0F)), hn::Set(d, std::numbers::log2e_v<float> * kMantissa),
                                 hn::Set(d, 127 * kMantissa + kRoundingMargin));
  return hn::BitCast(d, hn::NearestInt(bits));
}

/// Draws a column from its log weights by rejection from `bound_on_exp`, which spares an exponential for each. It takes
/// first a lane and then a vector, so that no sum runs across all columns.
HWY_INLINE int pick_column(const float* scores, int columns, Vector best, float* sums, Stream& stream) {
  const Floats d;
  best = hn::MaxOfLanes(d, best);
  Vector sum = hn::Zero(d);
  for (int column = 0; column < columns; column += kLanes) {
    sum += bound_on_exp(hn::Load(d, scores + column) - best);
    hn::Store(sum, d, sums + column);
  }
  const std::span<const float, kLanes> lane_sums(sums + columns - kLanes, kLanes);
  while (true) {
    const int lane = stream.pick(lane_sums);
    if (lane < 0) throw std::runtime_error("a site's density under the profiles is not a number");
    const float threshold = stream.uniform_float() * lane_sums[lane];
    int vectors_before = 0;
    for (int column = lane; column < columns - kLanes; column += kLanes)
      vectors_before += static_cast<int>(sums[column] < threshold);
    const int column = vectors_before * kLanes + lane;
    const float log_weight = scores[column] - hn::GetLane(best);
    const float uniform = stream.uniform_float();
    const bool surely_passes = uniform < 0.94F && log_weight > -60;
    if (surely_passes || uniform * hn::GetLane(bound_on_exp(hn::Set(d, log_weight))) < std::exp(log_weight))
      return column;
  }
}

void allocate_sites(const SiteStatistics& sites, int begin, int end, const FloatMatrix& table, const float* log_weights,
                    Stream& stream, std::span<int> allocation) {
  const int columns = (table.columns() + kLanes - 1) / kLanes * kLanes;
  FloatMatrix buffer(2, columns);
  float* const scores = buffer[0];
  for (const int site : sites.like_sites_together().subspan(begin, end - begin)) {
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
    allocation[site] = pick_column(scores, columns, best, buffer[1], stream);
  }
}

}  // namespace codonbayes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace codonbayes {

HWY_EXPORT(allocate_sites);

namespace {

constexpr int kSitesAtATime = 256;

float log_density_ratio(std::span<const SiteStatistics::Term> terms, const FloatMatrix& table, int to, int from) {
  return std::transform_reduce(terms.begin(), terms.end(), 0.0F, std::plus(), [&](const SiteStatistics::Term& term) {
    return term.value * (table[term.row][to] - table[term.row][from]);
  });
}

}  // namespace

void draw_allocation(const SiteStatistics& sites, const FloatMatrix& table, std::span<const float> log_weights,
                     const StreamFamily& streams, std::span<int> allocation) {
  sites.require_fresh();
  FloatMatrix padded(1, table.columns());
  std::ranges::fill(padded.all(), kClosed);
  std::ranges::copy(log_weights, padded[0]);
  parallel_ranges(sites.sites(), kSitesAtATime, [&](int begin, int end) {
    Stream stream = streams.at(begin);
    HWY_DYNAMIC_DISPATCH(allocate_sites)(sites, begin, end, table, padded[0], stream, allocation);
  });
}

void correct_allocation(const SiteStatistics& sites, const FloatMatrix& table, const FloatMatrix& rough_table,
                        std::span<const int> proposed, const StreamFamily& streams, std::span<int> allocation) {
  const SiteStatistics& rough = *sites.rough();
  parallel_ranges(sites.sites(), kSitesAtATime, [&](int begin, int end) {
    Stream stream = streams.at(begin);
    for (const int site : sites.like_sites_together().subspan(begin, end - begin)) {
      const int from = allocation[site];
      const int to = proposed[site];
      if (to != from && stream.accept(log_density_ratio(sites.of(site), table, to, from) -
                                      log_density_ratio(rough.of(site), rough_table, to, from)))
        allocation[site] = to;
    }
  });
}

}  // namespace codonbayes
#endif
