#include "dense_rows.hpp"

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dense_rows.cpp"
#include <hwy/foreach_target.h>
// The next headers are read once for each target, so they follow foreach_target.h.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include "codonbayes/numeric/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace codonbayes::HWY_NAMESPACE {
namespace {

constexpr int kMostStates = 64;

template <typename Real>
class RowKernels final : public RowSteps<Real> {
  void multiply_rows(ChosenRows<Real> first, ChosenRows<Real> second, PaddedMatrix<Real>& product,
                     std::span<double> log_scales) const override {
    // Its square, times the least transition probability, is still in range.
    constexpr Real kSmall = std::is_same_v<Real, float> ? 0x1p-24 : 0x1p-100;
    const Tag<Real> d;
    const std::ptrdiff_t stride = product.stride();
    const Real* const firsts = first.matrix[0];
    const Real* const seconds = second.matrix[0];
    Real* to = product[0];
    for (int row = 0; row < std::ssize(log_scales); ++row, to += stride) {
      const Real* const one = firsts + (first.rows != nullptr ? first.rows[row] : row) * stride;
      const Real* const other = seconds + second.rows[row] * stride;
      Lanes<Real> largest = hn::Zero(d);
      in_runs<Real>(stride, [&](std::ptrdiff_t column, auto vectors) HWY_ATTR {
        constexpr int kVectors = vectors;
#pragma GCC unroll 8
        for (int at = 0; at < kVectors; ++at) {
          const std::ptrdiff_t place = column + at * kWidth<Real>;
          const Lanes<Real> value = load(one + place) * load(other + place);
          store(value, to + place);
          largest = hn::Max(largest, value);
        }
      });
      if (!hn::AllTrue(d, largest < hn::Set(d, kSmall))) continue;
      const Real most = hn::GetLane(hn::MaxOfLanes(d, largest));
      const Real scale = 1 / most;
      for (int at = 0; at < stride; at += kWidth<Real>) store(load(to + at) * hn::Set(d, scale), to + at);
      log_scales[row] -= std::log(static_cast<double>(scale));
    }
  }

  void gather_rows(const PaddedMatrix<Real>& terms, std::span<const int> target,
                   PaddedMatrix<Real>& sums) const override {
    HWY_ALIGN static constexpr Real kNothing[kMostStates]{};
    const std::ptrdiff_t stride = terms.stride();
    const Real* term = terms[0];
    Real* const all = sums[0];
    int begun = 0;
    for (const int row : target) {
      Real* const sum = all + row * stride;
      const Real* const so_far = row == begun ? kNothing : sum;
      begun += static_cast<int>(row == begun);
      in_runs<Real>(stride, [&](std::ptrdiff_t column, auto vectors) HWY_ATTR {
        constexpr int kVectors = vectors;
#pragma GCC unroll 8
        for (int at = 0; at < kVectors; ++at) {
          const std::ptrdiff_t place = column + at * kWidth<Real>;
          store(load(term + place) + load(so_far + place), sum + place);
        }
      });
      term += stride;
    }
  }

  void push_tip(const SparseRows& states_of_symbol, std::span<const int> symbols, const Real* transition,
                PaddedMatrix<Real>& top) const override {
    const std::ptrdiff_t stride = top.stride();
    Real* const tops = top[0];
    in_runs<Real>(stride, [&](std::ptrdiff_t column, auto vectors) HWY_ATTR {
      constexpr int kVectors = vectors;
      Real* to = tops + column;
      for (const int symbol : symbols) {
        Lanes<Real> sums[kVectors];
#pragma GCC unroll 8
        for (Lanes<Real>& sum : sums) sum = hn::Zero(Tag<Real>());
        for (int entry = states_of_symbol.starts[symbol]; entry < states_of_symbol.starts[symbol + 1]; ++entry) {
          const Real* const term = transition + states_of_symbol.columns[entry] * stride + column;
#pragma GCC unroll 8
          for (int at = 0; at < kVectors; ++at) sums[at] = sums[at] + load(term + at * kWidth<Real>);
        }
#pragma GCC unroll 8
        for (int at = 0; at < kVectors; ++at) store(sums[at], to + at * kWidth<Real>);
        to += stride;
      }
    });
  }

  void pull_tip(const SparseRows& states_of_symbol, std::span<const int> symbols, const PaddedMatrix<Real>& top,
                const PaddedMatrix<Real>& posterior, Real* by_transition) const override {
    const std::ptrdiff_t stride = top.stride();
    const Real* const tops = top[0];
    const Real* const posteriors = posterior[0];
    in_runs<Real>(stride, [&](std::ptrdiff_t column, auto vectors) HWY_ATTR {
      constexpr int kVectors = vectors;
      std::ptrdiff_t place = column;
      for (const int symbol : symbols) {
        Lanes<Real> by_top[kVectors];
#pragma GCC unroll 8
        for (int at = 0; at < kVectors; ++at)
          by_top[at] = load(posteriors + place + at * kWidth<Real>) / load(tops + place + at * kWidth<Real>);
        for (int entry = states_of_symbol.starts[symbol], end = states_of_symbol.starts[symbol + 1]; entry < end;
             ++entry) {
          Real* const sum = by_transition + states_of_symbol.columns[entry] * stride + column;
#pragma GCC unroll 8
          for (int at = 0; at < kVectors; ++at)
            store(load(sum + at * kWidth<Real>) + by_top[at], sum + at * kWidth<Real>);
        }
        place += stride;
      }
    });
  }

  // The process is reversible, so the frequencies turn the transition matrix into its transpose.
  void pull_down(const Real* transition, const PaddedMatrix<Real>& balance, const PaddedMatrix<Real>& foot,
                 const PaddedMatrix<Real>& top, PaddedMatrix<Real>& posterior, Real* by_transition) const override {
    // A few rows at a time, so that both products find them in the nearest cache.
    constexpr int kRun = 192 / sizeof(Real);
    HWY_ALIGN Real by_top[kRun * kMostStates];
    HWY_ALIGN Real weighed[kRun * kMostStates];
    const int states = top.columns();
    const std::ptrdiff_t stride = top.stride();
    const Real* const frequencies = balance[0];
    const Real* const reciprocals = balance[1];
    for (int first = 0; first < top.rows(); first += kRun) {
      const int rows = std::min(kRun, top.rows() - first);
      Real* const run = posterior[first];
      const Real* const above = top[first];
      const Real* const below = foot[first];
      for (std::ptrdiff_t row = 0; row < rows * stride; row += stride) {
        for (std::ptrdiff_t at = 0; at < stride; at += kWidth<Real>) {
          const Lanes<Real> slope = load(run + row + at) / load(above + row + at);
          store(slope, by_top + row + at);
          store(slope * load(reciprocals + at), weighed + row + at);
        }
      }
      products<Real>().add_product({below, states, rows, 1, stride}, by_top, stride, by_transition);
      products<Real>().multiply({weighed, rows, states, stride}, transition, stride, run);
      for (std::ptrdiff_t row = 0; row < rows * stride; row += stride) {
#pragma GCC unroll 4
        for (std::ptrdiff_t at = 0; at < stride; at += kWidth<Real>)
          store(load(run + row + at) * load(frequencies + at) * load(below + row + at), run + row + at);
      }
    }
  }
};

}  // namespace

const RowSteps<float>& float_row_steps() {
  static const RowKernels<float> kernels;
  return kernels;
}

const RowSteps<double>& double_row_steps() {
  static const RowKernels<double> kernels;
  return kernels;
}

void decay_kernel(const double* rates, std::span<const double> times, DoubleMatrix& rows) {
  const Tag<double> d;
  for (int row = 0; row < rows.rows(); ++row) {
    double* const values = rows[row];
    for (int at = 0; at < rows.stride(); at += kWidth<double>)
      store(load(values + at) * hn::Expm1(d, load(rates + at) * hn::Set(d, times[row])), values + at);
  }
}

}  // namespace codonbayes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace codonbayes {

HWY_EXPORT(float_row_steps);
HWY_EXPORT(double_row_steps);
HWY_EXPORT(decay_kernel);

template <typename Real>
const RowSteps<Real>& row_steps() {
  if constexpr (std::is_same_v<Real, float>) {
    return HWY_DYNAMIC_DISPATCH(float_row_steps)();
  } else {
    return HWY_DYNAMIC_DISPATCH(double_row_steps)();
  }
}

template const RowSteps<float>& row_steps();
template const RowSteps<double>& row_steps();

void scale_by_decay(const double* rates, std::span<const double> times, DoubleMatrix& rows) {
  HWY_DYNAMIC_DISPATCH(decay_kernel)(rates, times, rows);
}

}  // namespace codonbayes
#endif
