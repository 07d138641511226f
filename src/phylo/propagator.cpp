#include "propagator.hpp"

#include <array>
#include <cmath>

#include "codonbayes/numeric/symmetric_eigen.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "propagator.cpp"
#include <hwy/foreach_target.h>
// The next header is read once for each target, so it follows foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace codonbayes::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

using Doubles = hn::ScalableTag<double>;
constexpr int kWidth = hn::MaxLanes(Doubles());
constexpr int kMostStates = 64;
/// Keeps what rounding makes of an impossible change positive, and its reciprocal finite.
constexpr double kFloor = 1e-60;

/// The first factor of a product, which may be read across or down.
struct Strided {
  const double* values;
  int rows;
  int columns;
  std::ptrdiff_t row_step;
  std::ptrdiff_t column_step;
};

Strided across(const DoubleMatrix& matrix) { return {matrix[0], matrix.rows(), matrix.columns(), matrix.stride(), 1}; }
Strided down(const DoubleMatrix& matrix) { return {matrix[0], matrix.columns(), matrix.rows(), 1, matrix.stride()}; }

template <bool kAdd, int kRows, int kVectors>
HWY_INLINE void product_tile(Strided first, const double* second, std::ptrdiff_t stride, double* product) {
  const Doubles d;
  hn::Vec<Doubles> sums[kRows * kVectors];
#pragma GCC unroll 12
  for (int at = 0; at < kRows * kVectors; ++at) {
    sums[at] = kAdd ? hn::Load(d, product + at / kVectors * stride + at % kVectors * kWidth) : hn::Zero(d);
  }
  for (int inner = 0; inner < first.columns; ++inner, first.values += first.column_step, second += stride) {
#pragma GCC unroll 12
    for (int at = 0; at < kRows * kVectors; ++at) {
      sums[at] = hn::MulAdd(hn::Set(d, first.values[at / kVectors * first.row_step]),
                            hn::Load(d, second + at % kVectors * kWidth), sums[at]);
    }
  }
#pragma GCC unroll 12
  for (int at = 0; at < kRows * kVectors; ++at) {
    hn::Store(sums[at], d, product + at / kVectors * stride + at % kVectors * kWidth);
  }
}

/// Six rows by two vectors of sums, with their factors, fill sixteen registers.
template <bool kAdd, int kRows = 6>
HWY_NOINLINE void product_rows(Strided first, const DoubleMatrix& second, double* product) {
  const std::ptrdiff_t stride = second.stride();
  for (; first.rows >= kRows; first.rows -= kRows, first.values += kRows * first.row_step, product += kRows * stride) {
    int at = 0;
    for (; at + 2 * kWidth <= stride; at += 2 * kWidth) {
      product_tile<kAdd, kRows, 2>(first, second[0] + at, stride, product + at);
    }
    if (at < stride) product_tile<kAdd, kRows, 1>(first, second[0] + at, stride, product + at);
  }
  if constexpr (kRows > 1) product_rows<kAdd, kRows == 6 ? 4 : kRows / 2>(first, second, product);
}

/// exp(value * length) - 1, which keeps the small probabilities of a short branch accurate.
struct alignas(64) Decay : std::array<double, kMostStates> {
  Decay(const Propagator& propagator, double length) : array{} {
    for (std::size_t mode = 0; mode < propagator.values.size(); ++mode) {
      (*this)[mode] = std::expm1(propagator.values[mode] * length);
    }
  }
};

void scale_columns(const DoubleMatrix& from, const Decay& decay, DoubleMatrix& to) {
  const Doubles d;
  const int stride = from.stride();
  for (int row = 0; row < from.rows(); ++row) {
    const double* const source = from[row];
    double* const target = to[row];
    for (int at = 0; at < stride; at += kWidth)
      hn::Store(hn::Load(d, source + at) * hn::Load(d, &decay[at]), d, target + at);
  }
}

/// The derivative of exp(t Q) in the eigenbasis multiplies each entry by a divided difference of exp(t x).
void add_divided_differences(const Propagator& propagator, double length, const Decay& decay, const DoubleMatrix& terms,
                             DoubleMatrix& sums) {
  const Doubles d;
  const int stride = terms.stride();
  for (int row = 0; row < terms.rows(); ++row) {
    const auto tangent = hn::Set(d, length * (1 + decay[row]));
    const auto own = hn::Set(d, decay[row]);
    const double* const gaps = propagator.inverse_gaps[row];
    const double* const term = terms[row];
    double* const sum = sums[row];
    for (int at = 0; at < stride; at += kWidth) {
      const auto gap = hn::Load(d, gaps + at);
      const auto slope = hn::IfThenElse(gap == hn::Zero(d), tangent, (own - hn::Load(d, &decay[at])) * gap);
      hn::Store(hn::MulAdd(slope, hn::Load(d, term + at), hn::Load(d, sum + at)), d, sum + at);
    }
  }
}

}  // namespace

void multiply_kernel(const DoubleMatrix& first, const DoubleMatrix& second, DoubleMatrix& product) {
  product.reshape(first.rows(), second.columns());
  product_rows<false>(across(first), second, product[0]);
}

void push_up_kernel(const Propagator& propagator, double length, const DoubleMatrix& modes, DoubleMatrix& rows,
                    PropagatorScratch& scratch) {
  const Doubles d;
  scratch.rows.reshape(modes.rows(), modes.columns());
  scale_columns(modes, Decay(propagator, length), scratch.rows);
  product_rows<true>(across(scratch.rows), propagator.left_transposed, rows[0]);
  const std::span<double> all = rows.all();
  for (std::size_t at = 0; at < all.size(); at += kWidth) {
    hn::Store(hn::Max(hn::Abs(hn::Load(d, &all[at])), hn::Set(d, kFloor)), d, &all[at]);
  }
}

double pull_down_kernel(const Propagator& propagator, double length, const BranchRows& branch, DoubleMatrix& posterior,
                        DoubleMatrix& sums, PropagatorScratch& scratch) {
  const Doubles d;
  const Decay decay(propagator, length);
  const std::span<double> all = posterior.all();
  const double* const top = branch.top[0];
  for (std::size_t at = 0; at < all.size(); at += kWidth)
    hn::Store(hn::Load(d, &all[at]) / hn::Load(d, top + at), d, &all[at]);

  multiply_kernel(posterior, propagator.left, scratch.rows);
  scratch.square.reshape(sums.rows(), sums.columns());
  product_rows<false>(down(scratch.rows), branch.modes, scratch.square[0]);
  add_divided_differences(propagator, length, decay, scratch.square, sums);
  double by_length = 0;
  for (int mode = 0; mode < sums.rows(); ++mode) {
    by_length += scratch.square[mode][mode] * propagator.values[mode] * (1 + decay[mode]);
  }
  if (branch.foot.rows() == 0) return by_length;

  scale_columns(scratch.rows, decay, scratch.rows);
  product_rows<true>(across(scratch.rows), propagator.right_transposed, posterior[0]);
  const double* const foot = branch.foot[0];
  for (std::size_t at = 0; at < all.size(); at += kWidth)
    hn::Store(hn::Load(d, &all[at]) * hn::Load(d, foot + at), d, &all[at]);
  return by_length;
}

void multiply_rows_kernel(const DoubleMatrix& factor, std::span<const int> source, DoubleMatrix& product,
                          std::span<double> log_scales) {
  const Doubles d;
  const int stride = product.stride();
  for (int row = 0; row < product.rows(); ++row) {
    const double* const from = factor[source[row]];
    double* const to = product[row];
    auto sum = hn::Zero(d);
    for (int at = 0; at < stride; at += kWidth) sum = hn::MulAdd(hn::Load(d, from + at), hn::Load(d, to + at), sum);
    const double total = hn::GetLane(hn::SumOfLanes(d, sum));
    const auto scale = hn::Set(d, 1 / total);
    for (int at = 0; at < stride; at += kWidth)
      hn::Store(hn::Load(d, from + at) * hn::Load(d, to + at) * scale, d, to + at);
    log_scales[row] += std::log(total);
  }
}

void add_rows_kernel(const DoubleMatrix& terms, std::span<const int> target, DoubleMatrix& sums) {
  const Doubles d;
  const int stride = terms.stride();
  for (int row = 0; row < terms.rows(); ++row) {
    const double* const term = terms[row];
    double* const sum = sums[target[row]];
    for (int at = 0; at < stride; at += kWidth) hn::Store(hn::Load(d, term + at) + hn::Load(d, sum + at), d, sum + at);
  }
}

}  // namespace codonbayes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace codonbayes {

HWY_EXPORT(multiply_kernel);
HWY_EXPORT(push_up_kernel);
HWY_EXPORT(pull_down_kernel);
HWY_EXPORT(multiply_rows_kernel);
HWY_EXPORT(add_rows_kernel);

void multiply(const DoubleMatrix& first, const DoubleMatrix& second, DoubleMatrix& product) {
  HWY_DYNAMIC_DISPATCH(multiply_kernel)(first, second, product);
}

void push_up(const Propagator& propagator, double length, const DoubleMatrix& modes, DoubleMatrix& rows,
             PropagatorScratch& scratch) {
  HWY_DYNAMIC_DISPATCH(push_up_kernel)(propagator, length, modes, rows, scratch);
}

double pull_down(const Propagator& propagator, double length, const BranchRows& branch, DoubleMatrix& posterior,
                 DoubleMatrix& sums, PropagatorScratch& scratch) {
  return HWY_DYNAMIC_DISPATCH(pull_down_kernel)(propagator, length, branch, posterior, sums, scratch);
}

void multiply_rows(const DoubleMatrix& factor, std::span<const int> source, DoubleMatrix& product,
                   std::span<double> log_scales) {
  HWY_DYNAMIC_DISPATCH(multiply_rows_kernel)(factor, source, product, log_scales);
}

void add_rows(const DoubleMatrix& terms, std::span<const int> target, DoubleMatrix& sums) {
  HWY_DYNAMIC_DISPATCH(add_rows_kernel)(terms, target, sums);
}

Propagator::Propagator(const DoubleMatrix& generator, std::span<const double> frequencies,
                       const DoubleMatrix& tip_rows) {
  const int states = generator.rows();
  std::vector<double> roots;
  for (const double frequency : frequencies) roots.push_back(std::sqrt(frequency));
  DoubleMatrix symmetric(states, states);
  for (int from = 0; from < states; ++from) {
    for (int to = 0; to <= from; ++to) symmetric[from][to] = generator[from][to] * roots[from] / roots[to];
  }
  const SymmetricEigen eigen = symmetric_eigen(symmetric);
  values = eigen.values;
  for (double& value : values) value = std::min(value, 0.0);

  const double least_gap = -1e-9 * values.front();
  for (DoubleMatrix* matrix : {&left, &right, &left_transposed, &right_transposed, &inverse_gaps}) {
    matrix->assign(states, states);
  }
  for (int mode = 0; mode < states; ++mode) {
    for (int other = 0; other < states; ++other) {
      left[other][mode] = left_transposed[mode][other] = eigen.vectors[mode][other] / roots[other];
      right[other][mode] = right_transposed[mode][other] = eigen.vectors[mode][other] * roots[other];
      const double gap = values[mode] - values[other];
      inverse_gaps[mode][other] = std::abs(gap) > least_gap ? 1 / gap : 0;
    }
  }
  multiply(tip_rows, right, tip_modes);
}

DoubleMatrix Propagator::generator_gradient(const DoubleMatrix& sums) const {
  DoubleMatrix half;
  DoubleMatrix gradient;
  multiply(right, sums, half);
  multiply(half, left_transposed, gradient);
  return gradient;
}

}  // namespace codonbayes
#endif
