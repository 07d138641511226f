#include "propagator.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "codonbayes/numeric/symmetric_eigen.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "propagator.cpp"
#include <hwy/foreach_target.h>
// The next headers are read once for each target, so they follow foreach_target.h.
#include <hwy/contrib/math/math-inl.h>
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

/// Six rows by two vectors of sums, with their factors, fill sixteen registers. Fewer rows take more vectors, since the
/// processor waits unless eight sums are under way.
template <bool kAdd, int kRows = 6>
HWY_NOINLINE void product_rows(Strided first, const double* second, std::ptrdiff_t stride, double* product) {
  constexpr int kVectors = std::max(2, 8 / kRows);
  for (; first.rows >= kRows; first.rows -= kRows, first.values += kRows * first.row_step, product += kRows * stride) {
    int at = 0;
    for (; at + kVectors * kWidth <= stride; at += kVectors * kWidth) {
      product_tile<kAdd, kRows, kVectors>(first, second + at, stride, product + at);
    }
    for (; at < stride; at += kWidth) product_tile<kAdd, kRows, 1>(first, second + at, stride, product + at);
  }
  if constexpr (kRows > 1) product_rows<kAdd, kRows == 6 ? 4 : kRows / 2>(first, second, stride, product);
}

template <bool kAdd>
void product_rows(Strided first, const DoubleMatrix& second, double* product) {
  product_rows<kAdd>(first, second[0], second.stride(), product);
}

/// exp(value * length) - 1, which keeps the small probabilities of a short branch accurate.
struct alignas(64) Decay : std::array<double, kMostStates> {
  Decay(const Propagator& propagator, double length) : array{} {
    const Doubles d;
    std::ranges::copy(propagator.values, begin());
    for (std::size_t at = 0; at < propagator.values.size(); at += kWidth)
      hn::Store(hn::Expm1(d, hn::Load(d, data() + at) * hn::Set(d, length)), d, data() + at);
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

void multiply_entries(DoubleMatrix& product, const DoubleMatrix& factors) {
  const Doubles d;
  const std::span<double> all = product.all();
  const double* const factor = factors[0];
  for (std::size_t at = 0; at < all.size(); at += kWidth)
    hn::Store(hn::Load(d, &all[at]) * hn::Load(d, factor + at), d, &all[at]);
}

void divide_entries(DoubleMatrix& quotient, const DoubleMatrix& divisors) {
  const Doubles d;
  const std::span<double> all = quotient.all();
  const double* const divisor = divisors[0];
  for (std::size_t at = 0; at < all.size(); at += kWidth)
    hn::Store(hn::Load(d, &all[at]) / hn::Load(d, divisor + at), d, &all[at]);
}

void raise_to_floor(DoubleMatrix& matrix) {
  const Doubles d;
  const std::span<double> all = matrix.all();
  for (std::size_t at = 0; at < all.size(); at += kWidth)
    hn::Store(hn::Max(hn::Abs(hn::Load(d, &all[at])), hn::Set(d, kFloor)), d, &all[at]);
}

/// I + first * diag(decay) * second: the transition matrix, or its transpose.
void form_transition(const DoubleMatrix& first, const Decay& decay, const DoubleMatrix& second,
                     PropagatorScratch& scratch) {
  const int states = first.rows();
  scratch.square.reshape(states, states);
  scratch.transition.reshape(states, states);
  scale_columns(first, decay, scratch.square);
  product_rows<false>(across(scratch.square), second, scratch.transition[0]);
  for (int state = 0; state < states; ++state) scratch.transition[state][state] += 1;
  raise_to_floor(scratch.transition);  // With its padding, so that no padding of a divisor is 0.
}

/// `terms` is the derivative by the transition matrix, in the eigenbasis.
double add_eigen_gradient(const Propagator& propagator, double length, const Decay& decay, const DoubleMatrix& terms,
                          DoubleMatrix& sums) {
  add_divided_differences(propagator, length, decay, terms, sums);
  double by_length = 0;
  for (int mode = 0; mode < sums.rows(); ++mode)
    by_length += terms[mode][mode] * propagator.values[mode] * (1 + decay[mode]);
  return by_length;
}

}  // namespace

void multiply_kernel(const DoubleMatrix& first, const DoubleMatrix& second, DoubleMatrix& product) {
  product.reshape(first.rows(), second.columns());
  product_rows<false>(across(first), second, product[0]);
}

void transition_kernel(const Propagator& propagator, double length, DoubleMatrix& transition,
                       PropagatorScratch& scratch) {
  form_transition(propagator.left, Decay(propagator, length), propagator.right_transposed, scratch);
  std::swap(transition, scratch.transition);
}

double transition_gradient_kernel(const Propagator& propagator, double length, const DoubleMatrix& by_transition,
                                  DoubleMatrix& sums, PropagatorScratch& scratch) {
  multiply_kernel(propagator.left_transposed, by_transition, scratch.rows);
  multiply_kernel(scratch.rows, propagator.right, scratch.square);
  return add_eigen_gradient(propagator, length, Decay(propagator, length), scratch.square, sums);
}

void push_up_kernel(const Propagator& propagator, double length, BranchRows& branch, PropagatorScratch& scratch) {
  const Decay decay(propagator, length);
  const int states = propagator.left.rows();
  // Up and down, the transition matrix costs four products of squares, and saves two products of the rows.
  if (branch.foot.rows() > 2 * states && propagator.counted.empty()) {
    form_transition(propagator.right, decay, propagator.left_transposed, scratch);
    multiply_kernel(branch.foot, scratch.transition, branch.top);
    branch.modes.reshape(0, states);
    return;
  }
  if (branch.foot.rows() > 0) {
    branch.top = branch.foot;
    multiply_kernel(branch.foot, propagator.right, branch.modes);
  }
  scratch.rows.reshape(branch.modes.rows(), states);
  scale_columns(branch.modes, decay, scratch.rows);
  product_rows<true>(across(scratch.rows), propagator.left_transposed, branch.top[0]);
  raise_to_floor(branch.top);
}

// A likelihood times an expected count is the likelihood's derivative by a factor on the counted rates, with the
// diagonal of Q held. So the product rule carries it up the branch.
void count_up_kernel(const Propagator& propagator, double length, BranchRows& branch, PropagatorScratch& scratch) {
  const Decay decay(propagator, length);
  const int states = branch.top.columns();
  for (std::size_t kind = 0; kind < branch.changes.size(); ++kind) {
    DoubleMatrix& changes = branch.changes[kind];
    scratch.rows.assign(changes.rows(), states);
    if (branch.foot.rows() > 0) {
      multiply_entries(changes, branch.foot);
      multiply_kernel(changes, propagator.right, scratch.rows);
      scale_columns(scratch.rows, decay, scratch.rows);
    }
    scratch.square.assign(states, states);
    add_divided_differences(propagator, length, decay, propagator.counted[kind], scratch.square);
    product_rows<true>(across(branch.modes), scratch.square, scratch.rows[0]);
    product_rows<true>(across(scratch.rows), propagator.left_transposed, changes[0]);
    divide_entries(changes, branch.top);
  }
}

double pull_down_kernel(const Propagator& propagator, double length, const BranchRows& branch, DoubleMatrix& posterior,
                        DoubleMatrix& sums, PropagatorScratch& scratch) {
  const Decay decay(propagator, length);
  divide_entries(posterior, branch.top);
  if (branch.modes.rows() == 0) {
    form_transition(propagator.left, decay, propagator.right_transposed, scratch);
    scratch.square.assign(sums.rows(), sums.columns());
    // A few rows at a time, so that both products find them in the nearest cache.
    constexpr int kRun = 24;
    scratch.rows.reshape(kRun, sums.columns());
    const std::ptrdiff_t stride = posterior.stride();
    for (int first = 0; first < posterior.rows(); first += kRun) {
      const int rows = std::min(kRun, posterior.rows() - first);
      double* const run = posterior[first];
      const double* const foot = branch.foot[first];
      product_rows<true>({run, sums.rows(), rows, 1, stride}, foot, stride, scratch.square[0]);
      product_rows<false>({run, rows, sums.rows(), stride, 1}, scratch.transition, scratch.rows[0]);
      const Doubles d;
      const double* const pulled = scratch.rows[0];
      for (std::ptrdiff_t at = 0; at < rows * stride; at += kWidth)
        hn::Store(hn::Load(d, pulled + at) * hn::Load(d, foot + at), d, run + at);
    }
    return transition_gradient_kernel(propagator, length, scratch.square, sums, scratch);
  }
  multiply_kernel(posterior, propagator.left, scratch.rows);
  scratch.square.reshape(sums.rows(), sums.columns());
  product_rows<false>(down(scratch.rows), branch.modes, scratch.square[0]);
  const double by_length = add_eigen_gradient(propagator, length, decay, scratch.square, sums);
  if (branch.foot.rows() == 0) return by_length;

  scale_columns(scratch.rows, decay, scratch.rows);
  product_rows<true>(across(scratch.rows), propagator.right_transposed, posterior[0]);
  multiply_entries(posterior, branch.foot);
  return by_length;
}

void multiply_rows_kernel(ChosenRows first, ChosenRows second, DoubleMatrix& product, std::span<double> log_scales) {
  const Doubles d;
  const int stride = product.stride();
  for (int row = 0; row < product.rows(); ++row) {
    const double* const one = first.matrix[first.rows != nullptr ? first.rows[row] : row];
    const double* const other = second.matrix[second.rows[row]];
    double* const to = product[row];
    auto sum = hn::Zero(d);
    for (int at = 0; at < stride; at += kWidth) sum = hn::MulAdd(hn::Load(d, one + at), hn::Load(d, other + at), sum);
    // A power of two needs neither a division nor a logarithm.
    constexpr std::int64_t kBias = 1023;
    const std::int64_t exponent = (std::bit_cast<std::int64_t>(hn::GetLane(hn::SumOfLanes(d, sum))) >> 52) - kBias;
    const auto scale = hn::Set(d, std::bit_cast<double>((kBias - exponent) << 52));
    for (int at = 0; at < stride; at += kWidth)
      hn::Store(hn::Load(d, one + at) * hn::Load(d, other + at) * scale, d, to + at);
    log_scales[row] += static_cast<double>(exponent) * std::numbers::ln2;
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
HWY_EXPORT(transition_kernel);
HWY_EXPORT(transition_gradient_kernel);
HWY_EXPORT(push_up_kernel);
HWY_EXPORT(count_up_kernel);
HWY_EXPORT(pull_down_kernel);
HWY_EXPORT(multiply_rows_kernel);
HWY_EXPORT(add_rows_kernel);

void multiply(const DoubleMatrix& first, const DoubleMatrix& second, DoubleMatrix& product) {
  HWY_DYNAMIC_DISPATCH(multiply_kernel)(first, second, product);
}

void transition_matrix(const Propagator& propagator, double length, DoubleMatrix& transition,
                       PropagatorScratch& scratch) {
  HWY_DYNAMIC_DISPATCH(transition_kernel)(propagator, length, transition, scratch);
}

double add_transition_gradient(const Propagator& propagator, double length, const DoubleMatrix& by_transition,
                               DoubleMatrix& sums, PropagatorScratch& scratch) {
  return HWY_DYNAMIC_DISPATCH(transition_gradient_kernel)(propagator, length, by_transition, sums, scratch);
}

void push_up(const Propagator& propagator, double length, BranchRows& branch, PropagatorScratch& scratch) {
  HWY_DYNAMIC_DISPATCH(push_up_kernel)(propagator, length, branch, scratch);
}

void count_up(const Propagator& propagator, double length, BranchRows& branch, PropagatorScratch& scratch) {
  HWY_DYNAMIC_DISPATCH(count_up_kernel)(propagator, length, branch, scratch);
}

double pull_down(const Propagator& propagator, double length, const BranchRows& branch, DoubleMatrix& posterior,
                 DoubleMatrix& sums, PropagatorScratch& scratch) {
  return HWY_DYNAMIC_DISPATCH(pull_down_kernel)(propagator, length, branch, posterior, sums, scratch);
}

void multiply_rows(ChosenRows first, ChosenRows second, DoubleMatrix& product, std::span<double> log_scales) {
  HWY_DYNAMIC_DISPATCH(multiply_rows_kernel)(first, second, product, log_scales);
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

void Propagator::count(const DoubleMatrix& rates) {
  DoubleMatrix half;
  multiply(right_transposed, rates, half);
  multiply(half, left, counted.emplace_back());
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
