#include "jump_table.hpp"

#include <type_traits>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "jump_table.cpp"
#include <hwy/foreach_target.h>
// The next header is read once for each target, so it follows foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace codonbayes::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <typename T>
using Tag = hn::ScalableTag<T>;
template <typename T>
using Vector = hn::Vec<Tag<T>>;
template <typename T>
constexpr int kLanes = hn::MaxLanes(Tag<T>());
/// How many vectors hold the 64 codons.
template <typename T>
constexpr int kParts = kCodons / kLanes<T>;

/// Moves lane i to lane i ^ kMask.
template <typename T, int kMask>
HWY_INLINE Vector<T> swap_lanes(Vector<T> v) {
  [[maybe_unused]] const Tag<T> d;
  if constexpr (kMask == 0) {
    return v;
  } else if constexpr (kMask == 1) {
    return hn::Reverse2(d, v);
  } else if constexpr (kMask == 3) {
    return hn::Reverse4(d, v);
  } else if constexpr (kMask * sizeof(T) == 16) {
    return hn::SwapAdjacentBlocks(v);
  } else if constexpr (kMask == 2) {
    return hn::Reverse2(d, hn::Reverse4(d, v));  // The compiler makes one shuffle of these.
  } else {
    const hn::RebindToSigned<Tag<T>> di;
    return hn::TableLookupLanes(v, hn::IndicesFromVec(d, hn::Xor(hn::Iota(di, 0), hn::Set(di, kMask))));
  }
}

/// The values of the neighbours, by one move, of the codons in one part.
template <typename T, int kMove>
HWY_INLINE Vector<T> neighbours(const Vector<T>* parts, int part) {
  constexpr int kMask = kMoveMasks[kMove];
  return swap_lanes<T, kMask % kLanes<T>>(parts[part ^ (kMask / kLanes<T>)]);
}

template <typename T>
HWY_INLINE void apply_jumps_as(const JumpTable<T>& table, const CodonVector<T>& start,
                               std::span<CodonVector<T>> powers) {
  const Tag<T> d;
  const CodonVector<T>* previous = &start;
  for (CodonVector<T>& power : powers) {
    Vector<T> v[kParts<T>];
#pragma GCC unroll 16
    for (int part = 0; part < kParts<T>; ++part) v[part] = hn::Load(d, previous->data() + part * kLanes<T>);
#pragma GCC unroll 16
    for (int part = 0; part < kParts<T>; ++part) {
      const int at = part * kLanes<T>;
      auto even = hn::Load(d, &table.stay[at]) * v[part];
      auto odd = hn::Load(d, &table.move[8][at]) * neighbours<T, 8>(v, part);
      even = hn::MulAdd(hn::Load(d, &table.move[7][at]), neighbours<T, 7>(v, part), even);
      odd = hn::MulAdd(hn::Load(d, &table.move[6][at]), neighbours<T, 6>(v, part), odd);
      even = hn::MulAdd(hn::Load(d, &table.move[0][at]), neighbours<T, 0>(v, part), even);
      odd = hn::MulAdd(hn::Load(d, &table.move[1][at]), neighbours<T, 1>(v, part), odd);
      even = hn::MulAdd(hn::Load(d, &table.move[2][at]), neighbours<T, 2>(v, part), even);
      odd = hn::MulAdd(hn::Load(d, &table.move[4][at]), neighbours<T, 4>(v, part), odd);
      even = hn::MulAdd(hn::Load(d, &table.move[3][at]), neighbours<T, 3>(v, part), even);
      odd = hn::MulAdd(hn::Load(d, &table.move[5][at]), neighbours<T, 5>(v, part), odd);
      hn::Store(even + odd, d, &power[at]);
    }
    previous = &power;
  }
}

template <typename T>
HWY_INLINE T multiply_series_as(std::span<const Series<T>* const> factors, CodonVector<T>& product) {
  const Tag<T> d;
  // Eight sums at a time are as many as the registers hold.
  constexpr int kBlock = std::min(8, kParts<T>);
  auto total = hn::Zero(d);
  for (int first = 0; first < kCodons; first += kBlock * kLanes<T>) {
    Vector<T> result[kBlock];
    for (auto& part : result) part = hn::Set(d, T{1});
    for (const Series<T>* const factor : factors) {
      const Series<T>& series = *factor;
      Vector<T> sum[kBlock];
      for (auto& part : sum) part = hn::Zero(d);
      for (int n = 0; n < series.terms; ++n) {
        const auto weight = hn::Set(d, series.weights[n] * series.scale);
        const T* const power = series.powers[n].data() + first;
#pragma GCC unroll 8
        for (int part = 0; part < kBlock; ++part) {
          sum[part] = hn::MulAdd(weight, hn::Load(d, power + part * kLanes<T>), sum[part]);
        }
      }
#pragma GCC unroll 8
      for (int part = 0; part < kBlock; ++part) result[part] *= sum[part];
    }
#pragma GCC unroll 8
    for (int part = 0; part < kBlock; ++part) hn::Store(result[part], d, &product[first + part * kLanes<T>]);
#pragma GCC unroll 8
    for (int part = kBlock - 1; part > 0; --part) result[(part - 1) / 2] += result[part];
    total += result[0];
  }
  return hn::GetLane(hn::SumOfLanes(d, total));
}

template <typename T>
HWY_INLINE void store_as(Vector<double> v, T* to) {
  const hn::Rebind<T, Tag<double>> d;
  if constexpr (std::is_same_v<T, double>) {
    hn::Store(v, d, to);
  } else {
    hn::Store(hn::DemoteTo(d, v), d, to);
  }
}

template <typename T>
HWY_INLINE void make_jump_table_as(const RateTable& rates, double rate, JumpTable<T>& table) {
  const Tag<double> d;
  for (int at = 0; at < kCodons; at += kLanes<double>) {
    const auto exit = hn::Load(d, &rates.exit[at]);
    const auto bound = hn::Max(exit, hn::Set(d, rate));
    const auto scale = hn::Set(d, 1.0) / bound;
    store_as((bound - exit) * scale, &table.stay[at]);
    for (int move = 0; move < kMoves; ++move)
      store_as(hn::Load(d, &rates.move[move][at]) * scale, &table.move[move][at]);
  }
}

// Highway dispatches on functions, not on templates.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define CODONBAYES_KERNELS_FOR(T)                                                                              \
  void make_jump_table_##T(const RateTable& rates, double rate, JumpTable<T>& table) {                         \
    make_jump_table_as(rates, rate, table);                                                                    \
  }                                                                                                            \
  void apply_jumps_##T(const JumpTable<T>& table, const CodonVector<T>& start, std::span<CodonVector<T>> to) { \
    apply_jumps_as(table, start, to);                                                                          \
  }                                                                                                            \
  T multiply_series_##T(std::span<const Series<T>* const> factors, CodonVector<T>& product) {                  \
    return multiply_series_as(factors, product);                                                               \
  }
CODONBAYES_KERNELS_FOR(float)
CODONBAYES_KERNELS_FOR(double)

}  // namespace codonbayes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace codonbayes {

#define CODONBAYES_DISPATCH_FOR(T)                                                                             \
  HWY_EXPORT(make_jump_table_##T);                                                                             \
  HWY_EXPORT(apply_jumps_##T);                                                                                 \
  HWY_EXPORT(multiply_series_##T);                                                                             \
  template <>                                                                                                  \
  void make_jump_table(const RateTable& rates, double rate, JumpTable<T>& table) {                             \
    HWY_DYNAMIC_DISPATCH(make_jump_table_##T)(rates, rate, table);                                             \
  }                                                                                                            \
  template <>                                                                                                  \
  void apply_jumps(const JumpTable<T>& table, const CodonVector<T>& start, std::span<CodonVector<T>> powers) { \
    HWY_DYNAMIC_DISPATCH(apply_jumps_##T)(table, start, powers);                                               \
  }                                                                                                            \
  template <>                                                                                                  \
  T multiply_series(std::span<const Series<T>* const> factors, CodonVector<T>& product) {                      \
    return HWY_DYNAMIC_DISPATCH(multiply_series_##T)(factors, product);                                        \
  }
CODONBAYES_DISPATCH_FOR(float)
CODONBAYES_DISPATCH_FOR(double)
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace codonbayes
#endif
