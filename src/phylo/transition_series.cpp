#include "transition_series.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <type_traits>

// With X = I + Q / rate and z = rate * t, exp(t Q) = exp(-z) (I_0(z) + 2 sum_k I_k(z) T_k(X)), for the modified Bessel
// functions I_k and the Chebyshev polynomials T_k (Tal-Ezer and Kosloff 1984).

namespace codonbayes {
namespace {

/// Of the first weight that is left out, over that of the power which joins about all states.
template <typename Real>
constexpr double kSeriesTolerance = std::is_same_v<Real, float> ? 1e-6 : 1e-10;
/// A branch with a larger z is halved until it has none, and its matrix is then squared as often.
constexpr double kMostSeriesJumps = 24;
constexpr int kMostSeriesTerms = 48;
/// Keeps an impossible change positive, and its reciprocal finite.
template <typename Real>
constexpr Real kLeastProbability = std::is_same_v<Real, float> ? 1e-17 : 1e-60;

/// The most steps that are needed from one state to another that it can reach.
int diameter_of(const SparseRows& graph) {
  const int states = static_cast<int>(graph.starts.size()) - 1;
  std::vector<std::uint64_t> reached(states);
  for (int state = 0; state < states; ++state) reached[state] = std::uint64_t{1} << state;
  for (int steps = 0;; ++steps) {
    const std::vector<std::uint64_t> before = reached;
    for (int state = 0; state < states; ++state) {
      for (int entry = graph.starts[state]; entry < graph.starts[state + 1]; ++entry)
        reached[state] |= before[graph.columns[entry]];
    }
    if (reached == before) return steps;
  }
}

int series_terms(double jumps, double tolerance, int joining_power) {
  int terms = joining_power;
  // I_k / I_(k-1) is below both z / 2k and z / (z + k - 1).
  for (double above = 1, below = tolerance; above > below && terms < kMostSeriesTerms; above *= jumps) {
    ++terms;
    below *= std::max(2.0 * terms, jumps + terms - 1);
  }
  return terms;
}

/// One branch's weights on the polynomials.
struct SeriesWeights {
  SeriesWeights() = default;

  SeriesWeights(double jumps, double tolerance, int joining_power) {
    for (; jumps > kMostSeriesJumps && std::isfinite(jumps); jumps /= 2) ++squarings;
    terms = series_terms(jumps, tolerance, joining_power);
    // Miller's recurrence, on I_k over (z / 2)^k. Scaling to a sum of 1 keeps the sums of probabilities exact.
    values[terms] = 0;
    values[terms - 1] = 1;
    for (int k = terms - 1; k > 0; --k) values[k - 1] = k * values[k] + jumps * jumps / 4 * values[k + 1];
    double sum = values[0];
    double power = 2;
    for (int k = 1; k < terms; ++k) sum += values[k] *= power *= jumps / 2;
    const double scale = 1 / sum;
    for (int k = 0; k < terms; ++k) values[k] *= scale;
  }

  /// The derivative of a weight by z.
  [[nodiscard]] double slope(int k) const {
    const double before = k == 0 ? 0 : k == 1 ? 2 * values[0] : values[k - 1];
    return (before + values[k + 1]) / 2 - values[k];
  }

  std::array<double, kMostSeriesTerms + 1> values;
  int terms;
  int squarings = 0;
};

template <typename Real>
struct BatchWeights {
  BatchWeights(std::span<const double> lengths, double rate, int joining_power)
      : count(static_cast<int>(lengths.size())) {
    for (int one = 0; one < count; ++one) {
      of[one] = SeriesWeights(rate * lengths[one], kSeriesTolerance<Real>, joining_power);
      terms = std::max(terms, of[one].terms);
    }
    for (int one = 0; one < count; ++one) {
      for (int k = 0; k < terms; ++k)
        all[one * terms + k] = static_cast<Real>(k < of[one].terms ? of[one].values[k] : 0);
    }
  }

  [[nodiscard]] Strided<Real> matrix() const { return {all.data(), count, terms, terms}; }

  int count;
  int terms = 0;
  std::array<SeriesWeights, kBranchBatch> of;
  std::array<Real, std::size_t{kBranchBatch} * kMostSeriesTerms> all;
};

}  // namespace

template <typename Real>
void TransitionSeries<Real>::assign(const DoubleMatrix& generator, double longest) {
  states_ = generator.rows();
  rate_ = 0;
  for (int state = 0; state < states_; ++state) rate_ = std::max(rate_, -generator[state][state]);
  never_changes_ = rate_ == 0;
  if (never_changes_) rate_ = 1;

  forward_.starts.resize(1);
  forward_.columns.clear();
  forward_.values.clear();
  backward_.values.clear();
  const double time = 1 / rate_;
  for (int from = 0; from < states_; ++from) {
    for (int to = 0; to < states_; ++to) {
      if (to != from && generator[from][to] == 0 && generator[to][from] == 0) continue;
      const double stay = to == from ? 1 : 0;
      forward_.columns.push_back(to);
      forward_.values.push_back(2 * (stay + time * generator[from][to]));
      backward_.values.push_back(2 * (stay + time * generator[to][from]));
    }
    forward_.starts.push_back(static_cast<int>(forward_.columns.size()));
  }
  if (backward_.columns != forward_.columns || backward_.starts != forward_.starts) {
    backward_.starts = forward_.starts;
    backward_.columns = forward_.columns;
    // Three steps join nearly all codons, unless many have a frequency of 0. One step more is well within the
    // tolerance.
    joining_power_ = std::clamp(diameter_of(forward_) - 1, 3, kMostSeriesTerms / 2);
  }

  const std::ptrdiff_t stride = Matrix(0, states_).stride();
  terms_.reshape(series_terms(std::min(rate_ * longest, kMostSeriesJumps), kSeriesTolerance<Real>, joining_power_),
                 static_cast<int>(states_ * stride));
  std::fill(terms_[0], terms_[2], 0);
  for (int from = 0; from < states_; ++from) {
    terms_[0][from * stride + from] = 1;
    for (int entry = backward_.starts[from]; entry < backward_.starts[from + 1]; ++entry)
      terms_[1][from * stride + backward_.columns[entry]] = static_cast<Real>(backward_.values[entry] / 2);
  }
  for (int k = 2; k < terms_.rows(); ++k)
    products<Real>().sparse_product(backward_, terms_[k - 1], stride, nullptr, terms_[k - 2], terms_[k]);
  for (Real& value : terms_.row(0)) value += kLeastProbability<Real>;
}

template <typename Real>
void TransitionSeries<Real>::transitions(std::span<const double> lengths, Real* matrices) const {
  const BatchWeights<Real> weights(lengths, rate_, joining_power_);
  products<Real>().multiply(weights.matrix(), terms_[0], size(), matrices);
  for (int one = 0; one < weights.count; ++one, matrices += size()) {
    if (weights.of[one].squarings == 0) continue;
    Matrix root(1, size());
    for (int done = 0; done < weights.of[one].squarings; ++done) {
      std::copy_n(matrices, size(), root[0]);
      products<Real>().multiply(square(root[0]), root[0], size() / states_, matrices);
    }
  }
}

template <typename Real>
PaddedMatrix<Real> TransitionSeries<Real>::transition(double length) const {
  Matrix matrix(states_, states_);
  transitions({&length, 1}, matrix[0]);
  return matrix;
}

template <typename Real>
void TransitionSeries<Real>::pull_back_squarings(double length, int squarings, Real* by_matrix) const {
  std::vector<Matrix> roots(squarings);
  roots[0] = transition(std::ldexp(length, -squarings));
  for (int done = 1; done < squarings; ++done) multiply(roots[done - 1], roots[done - 1], roots[done]);
  Matrix by_root(states_, states_);
  const std::ptrdiff_t stride = by_root.stride();
  for (; !roots.empty(); roots.pop_back()) {
    products<Real>().multiply(across(roots.back()).transposed(), by_matrix, stride, by_root[0]);
    products<Real>().add_inner_products(by_matrix, states_, roots.back()[0], states_, stride, by_root[0], stride);
    std::ranges::copy(by_root.all(), by_matrix);
  }
}

template <typename Real>
void TransitionSeries<Real>::pull_back(std::span<const double> lengths, Real* by_matrices, double* by_lengths,
                                       Matrix& sums) const {
  const BatchWeights<Real> weights(lengths, rate_, joining_power_);
  for (int one = 0; one < weights.count; ++one) {
    if (const int squarings = weights.of[one].squarings; squarings > 0)
      pull_back_squarings(lengths[one], squarings, by_matrices + static_cast<std::ptrdiff_t>(one) * size());
  }
  decltype(weights.all) by_weight;
  std::fill_n(by_weight.begin(), weights.count * weights.terms, 0);
  products<Real>().add_inner_products(by_matrices, weights.count, terms_[0], weights.terms, size(), by_weight.data(),
                                      weights.terms);
  for (int one = 0; one < weights.count; ++one) {
    double by_jumps = 0;
    for (int k = 0; k < weights.of[one].terms; ++k)
      by_jumps += weights.of[one].slope(k) * by_weight[one * weights.terms + k];
    by_lengths[one] = std::ldexp(rate_ * by_jumps, -weights.of[one].squarings);
  }
  if (sums.rows() < weights.terms) sums.reshape(weights.terms, size());
  products<Real>().add_product(weights.matrix().transposed(), by_matrices, size(), sums[0]);
}

// The recurrence T_(k+1) = 2 X T_k - T_(k-1) in reverse.
template <typename Real>
void TransitionSeries<Real>::add_generator_gradient(Matrix& sums, DoubleMatrix& by_generator) const {
  const std::ptrdiff_t stride = size() / states_;
  const int last = sums.rows() - 1;
  std::vector<double> by_entry(backward_.values.size());
  for (int k = last; k > 1; --k) {
    products<Real>().add_sparse_inner_products(backward_, sums[k], terms_[k - 1], stride, by_entry.data());
    products<Real>().sparse_product(forward_, sums[k], stride, sums[k - 1], k < last ? sums[k + 1] : nullptr,
                                    sums[k - 1]);
  }
  for (int to = 0; to < states_; ++to) {
    for (int entry = backward_.starts[to]; entry < backward_.starts[to + 1]; ++entry) {
      const int from = backward_.columns[entry];
      by_generator[from][to] += (2 * by_entry[entry] + sums[1][to * stride + from]) / rate_;
    }
  }
}

template class TransitionSeries<float>;
template class TransitionSeries<double>;

}  // namespace codonbayes
