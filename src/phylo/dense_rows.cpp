#include "dense_rows.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dense_rows.cpp"
#include <hwy/foreach_target.h>
// The next headers are read once for each target, so they follow foreach_target.h.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include "codonbayes/numeric/double_lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace codonbayes::HWY_NAMESPACE {

constexpr int kMostStates = 64;

void multiply_rows_kernel(ChosenRows first, ChosenRows second, DoubleMatrix& product, std::span<double> log_scales) {
  constexpr double kSmall = 0x1p-100;
  const int stride = product.stride();
  const double* const firsts = first.matrix[0];
  const double* const seconds = second.matrix[0];
  double* to = product[0];
  for (int row = 0, rows = product.rows(); row < rows; ++row, to += stride) {
    const double* const one =
        firsts + static_cast<std::ptrdiff_t>(first.rows != nullptr ? first.rows[row] : row) * stride;
    const double* const other = seconds + static_cast<std::ptrdiff_t>(second.rows[row]) * stride;
    Lanes largest = hn::Zero(Doubles());
#pragma GCC unroll 4
    for (int at = 0; at < stride; at += kWidth) {
      const Lanes value = load(one + at) * load(other + at);
      store(value, to + at);
      largest = hn::Max(largest, value);
    }
    if (!hn::AllTrue(Doubles(), largest < hn::Set(Doubles(), kSmall))) continue;
    int exponent = 0;
    std::frexp(*std::max_element(to, to + stride), &exponent);
    const Lanes scale = hn::Set(Doubles(), std::ldexp(1.0, -exponent));
    for (int at = 0; at < stride; at += kWidth) store(load(to + at) * scale, to + at);
    log_scales[row] += exponent * std::numbers::ln2;
  }
}

void gather_rows_kernel(const DoubleMatrix& terms, std::span<const int> target, DoubleMatrix& sums) {
  HWY_ALIGN static constexpr double kNothing[kMostStates]{};
  const std::ptrdiff_t stride = terms.stride();
  const double* term = terms[0];
  double* const all = sums[0];
  int begun = 0;
  for (const int row : target) {
    double* const sum = all + row * stride;
    const double* const so_far = row == begun ? kNothing : sum;
    begun += static_cast<int>(row == begun);
#pragma GCC unroll 4
    for (int at = 0; at < stride; at += kWidth) store(load(term + at) + load(so_far + at), sum + at);
    term += stride;
  }
}

void push_tip_kernel(const SparseRows& states_of_symbol, std::span<const int> symbols, const double* transition,
                     DoubleMatrix& top) {
  const std::ptrdiff_t stride = top.stride();
  double* const tops = top[0];
  in_runs(stride, [&](std::ptrdiff_t column, auto vectors) HWY_ATTR {
    constexpr int kVectors = vectors;
    double* to = tops + column;
    for (const int symbol : symbols) {
      Lanes sums[kVectors];
#pragma GCC unroll 8
      for (Lanes& sum : sums) sum = hn::Zero(Doubles());
      for (int entry = states_of_symbol.starts[symbol]; entry < states_of_symbol.starts[symbol + 1]; ++entry) {
        const double* const term = transition + states_of_symbol.columns[entry] * stride + column;
#pragma GCC unroll 8
        for (int at = 0; at < kVectors; ++at) sums[at] = sums[at] + load(term + at * kWidth);
      }
#pragma GCC unroll 8
      for (int at = 0; at < kVectors; ++at) store(sums[at], to + at * kWidth);
      to += stride;
    }
  });
}

void pull_tip_kernel(const SparseRows& states_of_symbol, std::span<const int> symbols, const DoubleMatrix& top,
                     const DoubleMatrix& posterior, double* by_transition) {
  const std::ptrdiff_t stride = top.stride();
  const double* const tops = top[0];
  const double* const posteriors = posterior[0];
  in_runs(stride, [&](std::ptrdiff_t column, auto vectors) HWY_ATTR {
    constexpr int kVectors = vectors;
    std::ptrdiff_t place = column;
    for (const int symbol : symbols) {
      Lanes by_top[kVectors];
#pragma GCC unroll 8
      for (int at = 0; at < kVectors; ++at)
        by_top[at] = load(posteriors + place + at * kWidth) / load(tops + place + at * kWidth);
      for (int entry = states_of_symbol.starts[symbol], end = states_of_symbol.starts[symbol + 1]; entry < end;
           ++entry) {
        double* const sum = by_transition + states_of_symbol.columns[entry] * stride + column;
#pragma GCC unroll 8
        for (int at = 0; at < kVectors; ++at) store(load(sum + at * kWidth) + by_top[at], sum + at * kWidth);
      }
      place += stride;
    }
  });
}

// The process is reversible, so the frequencies turn the transition matrix into its transpose.
void pull_down_kernel(const double* transition, const DoubleMatrix& balance, const DoubleMatrix& foot,
                      const DoubleMatrix& top, DoubleMatrix& posterior, double* by_transition) {
  // A few rows at a time, so that both products find them in the nearest cache.
  constexpr int kRun = 24;
  HWY_ALIGN double by_top[kRun * kMostStates];
  HWY_ALIGN double weighed[kRun * kMostStates];
  const int states = top.columns();
  const std::ptrdiff_t stride = top.stride();
  const double* const frequencies = balance[0];
  const double* const reciprocals = balance[1];
  for (int first = 0; first < top.rows(); first += kRun) {
    const int rows = std::min(kRun, top.rows() - first);
    double* const run = posterior[first];
    const double* const above = top[first];
    const double* const below = foot[first];
    for (std::ptrdiff_t row = 0; row < rows * stride; row += stride) {
      for (std::ptrdiff_t at = 0; at < stride; at += kWidth) {
        const Lanes slope = load(run + row + at) / load(above + row + at);
        store(slope, by_top + row + at);
        store(slope * load(reciprocals + at), weighed + row + at);
      }
    }
    add_product({below, states, rows, 1, stride}, by_top, stride, by_transition);
    multiply({weighed, rows, states, stride}, transition, stride, run);
    for (std::ptrdiff_t row = 0; row < rows * stride; row += stride) {
#pragma GCC unroll 4
      for (std::ptrdiff_t at = 0; at < stride; at += kWidth)
        store(load(run + row + at) * load(frequencies + at) * load(below + row + at), run + row + at);
    }
  }
}

void decay_kernel(const double* rates, std::span<const double> times, DoubleMatrix& rows) {
  const Doubles d;
  for (int row = 0; row < rows.rows(); ++row) {
    double* const values = rows[row];
    for (int at = 0; at < rows.stride(); at += kWidth)
      store(load(values + at) * hn::Expm1(d, load(rates + at) * hn::Set(d, times[row])), values + at);
  }
}

}  // namespace codonbayes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace codonbayes {

HWY_EXPORT(multiply_rows_kernel);
HWY_EXPORT(gather_rows_kernel);
HWY_EXPORT(push_tip_kernel);
HWY_EXPORT(pull_tip_kernel);
HWY_EXPORT(pull_down_kernel);
HWY_EXPORT(decay_kernel);

void multiply_rows(ChosenRows first, ChosenRows second, DoubleMatrix& product, std::span<double> log_scales) {
  HWY_DYNAMIC_DISPATCH(multiply_rows_kernel)(first, second, product, log_scales);
}

void gather_rows(const DoubleMatrix& terms, std::span<const int> target, DoubleMatrix& sums) {
  HWY_DYNAMIC_DISPATCH(gather_rows_kernel)(terms, target, sums);
}

void push_tip(const SparseRows& states_of_symbol, std::span<const int> symbols, const double* transition,
              DoubleMatrix& top) {
  HWY_DYNAMIC_DISPATCH(push_tip_kernel)(states_of_symbol, symbols, transition, top);
}

void pull_tip(const SparseRows& states_of_symbol, std::span<const int> symbols, const DoubleMatrix& top,
              const DoubleMatrix& posterior, double* by_transition) {
  HWY_DYNAMIC_DISPATCH(pull_tip_kernel)(states_of_symbol, symbols, top, posterior, by_transition);
}

void pull_down(const double* transition, const DoubleMatrix& balance, const DoubleMatrix& foot, const DoubleMatrix& top,
               DoubleMatrix& posterior, double* by_transition) {
  HWY_DYNAMIC_DISPATCH(pull_down_kernel)(transition, balance, foot, top, posterior, by_transition);
}

void scale_by_decay(const double* rates, std::span<const double> times, DoubleMatrix& rows) {
  HWY_DYNAMIC_DISPATCH(decay_kernel)(rates, times, rows);
}

}  // namespace codonbayes
#endif
