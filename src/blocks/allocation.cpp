#include "allocation.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <stdexcept>
#include <vector>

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

/// At least exp(x), and at most 6.2% more, for x <= 0: the straight line between the powers of two on either side,
/// which is what the bits of a float give when they are read as an integer.
HWY_INLINE Vector bound_on_exp(Vector x) {
  const Floats d;
  // Adding 2^23 rounds to a whole number, and leaves that in the last bits: 8 of an exponent and 15 of a mantissa.
  constexpr float kOctave = 1 << 15;
  constexpr float kRoundingMargin = 2;
  const Vector sum = hn::MulAdd(hn::Max(x, hn::Set(d, -60.0F)), hn::Set(d, std::numbers::log2e_v<float> * kOctave),
                                hn::Set(d, (256 + 127) * kOctave + kRoundingMargin));
  return hn::BitCast(d, hn::ShiftLeft<8>(hn::BitCast(hn::RebindToUnsigned<Floats>(), sum)));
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

/// The same for all columns.
HWY_INLINE Vector score_all(std::span<const SiteStatistics::Term> terms, const FloatMatrix& table,
                            const float* log_weights, int columns, float* scores) {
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
  return column < columns ? score<1>(terms, table, log_weights, column, scores, best) : best;
}

int columns_in_vectors(const FloatMatrix& table) { return (table.columns() + kLanes - 1) / kLanes * kLanes; }

void allocate_sites(const SiteStatistics& sites, std::span<const int> chosen, const FloatMatrix& table,
                    const float* log_weights, Stream& stream, std::span<int> allocation) {
  const int columns = columns_in_vectors(table);
  FloatMatrix buffer(2, columns);
  for (std::size_t at = 0; at < chosen.size(); ++at) {
    if (log_weights[allocation[at]] == kClosed) continue;
    const Vector best = score_all(sites.of(chosen[at]), table, log_weights, columns, buffer[0]);
    allocation[at] = pick_column(buffer[0], columns, best, buffer[1], stream);
  }
}

double sum_over_columns(const SiteStatistics& sites, std::span<const int> chosen, const FloatMatrix& table,
                        const float* log_weights, std::span<const int> allocation) {
  const Floats d;
  const int columns = columns_in_vectors(table);
  FloatMatrix scores(1, columns);
  double sum = 0;
  for (const int site : chosen) {
    if (log_weights[allocation[site]] == kClosed) {
      for (const auto [row, value] : sites.of(site)) sum += value * table[row][allocation[site]];
      continue;
    }
    const Vector best = hn::MaxOfLanes(d, score_all(sites.of(site), table, log_weights, columns, scores[0]));
    Vector total = hn::Zero(d);
    for (int column = 0; column < columns; column += kLanes)
      total += hn::Exp(d, hn::Max(hn::Load(d, scores[0] + column) - best, hn::Set(d, -60.0F)));
    sum += hn::GetLane(best) + std::log(hn::GetLane(hn::SumOfLanes(d, total)));
  }
  return sum;
}

void allocate_rates(std::span<const RateStatistic> sites, const FloatMatrix& table, const float* log_weights,
                    Stream& stream, std::span<int> allocation) {
  const int columns = columns_in_vectors(table);
  FloatMatrix buffer(2, columns);
  for (std::size_t site = 0; site < sites.size(); ++site) {
    if (log_weights[allocation[site]] == kClosed) continue;
    const std::array<SiteStatistics::Term, 2> terms{
        {{0, static_cast<float>(sites[site].events)}, {1, static_cast<float>(-sites[site].exposure)}}};
    const Vector best = score_all(terms, table, log_weights, columns, buffer[0]);
    allocation[site] = pick_column(buffer[0], columns, best, buffer[1], stream);
  }
}

// The columns under the site's own class are followed by those under the other.
void allocate_sites_and_classes(const SiteStatistics& sites, std::span<const int> chosen, const FloatMatrix& table,
                                const float* log_weights, OmegaChoice omegas, Stream& stream,
                                std::span<int> allocation) {
  const Floats d;
  const int columns = columns_in_vectors(table);
  const int classes = static_cast<int>(omegas.values.size());
  std::vector<double> log_omegas;
  std::vector<double> log_shares;
  for (int index = 0; index < classes; ++index) {
    log_omegas.push_back(std::log(omegas.values[index]));
    log_shares.push_back(std::log(omegas.weights[index]));
  }
  FloatMatrix buffer(3, 2 * columns);
  const float* const zeros = buffer[2];
  float* const without_dwell = buffer[0];
  float* const of_dwell = buffer[0] + columns;
  std::vector<SiteStatistics::Term> dwell;
  for (std::size_t at = 0; at < chosen.size(); ++at) {
    if (log_weights[allocation[at]] == kClosed) continue;
    const int site = chosen[at];
    const auto terms = sites.of(site);
    const auto lengths = sites.dwell_of(site);
    const std::size_t first_dwell = terms.size() - lengths.size();
    dwell.clear();
    for (std::size_t i = 0; i < lengths.size(); ++i) dwell.push_back({terms[first_dwell + i].row, lengths[i]});
    score_all(terms.first(first_dwell), table, log_weights, columns, without_dwell);
    score_all(dwell, table, zeros, columns, of_dwell);

    const int own = omegas.site_class[site];
    const int other = (own + 1 + stream.below(classes - 1)) % classes;
    const auto all = [&](double value) { return hn::Set(d, static_cast<float>(value)); };
    const Vector odds =
        all(sites.nonsynonymous_of(site) * (log_omegas[other] - log_omegas[own]) + log_shares[other] - log_shares[own]);
    Vector best = all(kClosed);
    for (int column = 0; column < columns; column += kLanes) {
      const Vector shared = hn::Load(d, without_dwell + column);
      const Vector exposure = hn::Load(d, of_dwell + column);
      const Vector stays = hn::MulAdd(all(omegas.values[own]), exposure, shared);
      const Vector leaves = hn::MulAdd(all(omegas.values[other]), exposure, shared + odds);
      hn::Store(stays, d, buffer[0] + column);
      hn::Store(leaves, d, buffer[0] + columns + column);
      best = hn::Max(best, hn::Max(stays, leaves));
    }
    const int picked = pick_column(buffer[0], 2 * columns, best, buffer[1], stream);
    allocation[at] = picked % columns;
    if (picked >= columns) omegas.site_class[site] = other;
  }
}

}  // namespace codonbayes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace codonbayes {

HWY_EXPORT(allocate_sites);
HWY_EXPORT(sum_over_columns);
HWY_EXPORT(allocate_rates);
HWY_EXPORT(allocate_sites_and_classes);

namespace {

constexpr int kSitesAtATime = 256;

FloatMatrix pad(std::span<const float> log_weights) {
  FloatMatrix padded(1, static_cast<int>(log_weights.size()));
  std::ranges::fill(padded.all(), kClosed);
  std::ranges::copy(log_weights, padded[0]);
  return padded;
}

/// Calls `body(chosen sites, their columns, stream)`. Threads that wrote straight to `allocation` would keep taking its
/// cache lines from each other.
template <typename Body>
void in_pieces(const SiteStatistics& sites, const StreamFamily& streams, std::span<int> allocation, const Body& body) {
  sites.require_fresh();
  const std::span<const int> order = sites.like_sites_together();
  std::vector<int> columns(order.size());
  parallel_ranges(sites.sites(), kSitesAtATime, [&](int begin, int end) {
    Stream stream = streams.at(begin);
    for (int at = begin; at < end; ++at) columns[at] = allocation[order[at]];
    body(order.subspan(begin, end - begin), std::span(columns).subspan(begin, end - begin), stream);
  });
  for (std::size_t at = 0; at < order.size(); ++at) allocation[order[at]] = columns[at];
}

float log_density_ratio(std::span<const SiteStatistics::Term> terms, const FloatMatrix& table, int to, int from) {
  return std::transform_reduce(terms.begin(), terms.end(), 0.0F, std::plus(), [&](const SiteStatistics::Term& term) {
    return term.value * (table[term.row][to] - table[term.row][from]);
  });
}

}  // namespace

void draw_allocation(const SiteStatistics& sites, const FloatMatrix& table, std::span<const float> log_weights,
                     const StreamFamily& streams, std::span<int> allocation) {
  const FloatMatrix padded = pad(log_weights);
  in_pieces(sites, streams, allocation, [&](std::span<const int> chosen, std::span<int> columns, Stream& stream) {
    HWY_DYNAMIC_DISPATCH(allocate_sites)(sites, chosen, table, padded[0], stream, columns);
  });
}

double log_density_over_allocations(const SiteStatistics& sites, const FloatMatrix& table,
                                    std::span<const float> log_weights, std::span<const int> allocation) {
  sites.require_fresh();
  const FloatMatrix padded = pad(log_weights);
  std::vector<double> sums(sites.sites() / kSitesAtATime + 1);
  parallel_ranges(sites.sites(), kSitesAtATime, [&](int begin, int end) {
    const auto chosen = sites.like_sites_together().subspan(begin, end - begin);
    sums[begin / kSitesAtATime] = HWY_DYNAMIC_DISPATCH(sum_over_columns)(sites, chosen, table, padded[0], allocation);
  });
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

void draw_allocation(std::span<const RateStatistic> sites, std::span<const double> factors,
                     std::span<const float> log_weights, Stream& stream, std::span<int> allocation) {
  FloatMatrix table(2, static_cast<int>(factors.size()));
  std::ranges::transform(factors, table[0], [](double factor) { return static_cast<float>(std::log(factor)); });
  std::ranges::transform(factors, table[1], [](double factor) { return static_cast<float>(factor); });
  HWY_DYNAMIC_DISPATCH(allocate_rates)(sites, table, pad(log_weights)[0], stream, allocation);
}

void draw_allocation_and_classes(const SiteStatistics& sites, const FloatMatrix& table,
                                 std::span<const float> log_weights, OmegaChoice omegas, const StreamFamily& streams,
                                 std::span<int> allocation) {
  const FloatMatrix padded = pad(log_weights);
  in_pieces(sites, streams, allocation, [&](std::span<const int> chosen, std::span<int> columns, Stream& stream) {
    HWY_DYNAMIC_DISPATCH(allocate_sites_and_classes)(sites, chosen, table, padded[0], omegas, stream, columns);
  });
}

void correct_allocation(const SiteStatistics& sites, const FloatMatrix& table, const FloatMatrix& rough_table,
                        std::span<const int> proposed, const StreamFamily& streams, std::span<int> allocation) {
  const SiteStatistics& rough = *sites.rough();
  in_pieces(sites, streams, allocation, [&](std::span<const int> chosen, std::span<int> columns, Stream& stream) {
    for (std::size_t at = 0; at < chosen.size(); ++at) {
      const int site = chosen[at];
      const int from = columns[at];
      const int to = proposed[site];
      if (to != from && stream.accept(log_density_ratio(sites.of(site), table, to, from) -
                                      log_density_ratio(rough.of(site), rough_table, to, from)))
        columns[at] = to;
    }
  });
}

}  // namespace codonbayes
#endif
