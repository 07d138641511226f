#pragma once

#include <span>
#include <vector>

#include "codonbayes/numeric/matrix_products.hpp"

// A transition matrix here has a row for each state at the foot of a branch, so it is the transpose of exp(t Q), and
// rows of conditional likelihoods go up the branch by multiplying it.

namespace codonbayes {

/// The most branches that are worked on at once, which then share the cost of reading the polynomials.
inline constexpr int kBranchBatch = 6;

/// The transition matrices of a reversible Q with up to 64 states, as weighted sums of the Chebyshev polynomials of
/// I + Q / (the fastest exit rate). A codon has few neighbours, so the polynomials cost much less than an
/// eigendecomposition, and a usual branch needs about ten of them in place of a product of 61 terms.
template <typename Real>
class TransitionSeries {
 public:
  using Matrix = PaddedMatrix<Real>;

  /// Serves branches up to the `longest`.
  void assign(const DoubleMatrix& generator, double longest);

  [[nodiscard]] bool never_changes() const { return never_changes_; }
  /// Whether some states are over four steps apart, which is below the least probability of single precision.
  [[nodiscard]] bool has_far_states() const { return joining_power_ > 3; }
  /// Of the values in a matrix, with their padding.
  [[nodiscard]] int size() const { return terms_.stride(); }

  /// Writes a matrix for each of a batch of lengths, one after another. All entries and their padding are positive.
  void transitions(std::span<const double> lengths, Real* matrices) const;
  [[nodiscard]] Matrix transition(double length) const;

  /// From the derivatives by the entries of a batch of matrices, which it spoils, writes those by their lengths and
  /// adds to `sums`, which starts without rows.
  void pull_back(std::span<const double> lengths, Real* by_matrices, double* by_lengths, Matrix& sums) const;
  /// From the `sums`, which it spoils, adds the derivative by each entry of Q that is on the diagonal or not 0.
  void add_generator_gradient(Matrix& sums, DoubleMatrix& by_generator) const;

 private:
  [[nodiscard]] Strided<Real> square(const Real* matrix) const { return {matrix, states_, states_, size() / states_}; }
  void pull_back_squarings(double length, int squarings, Real* by_matrix) const;

  int states_ = 0;
  double rate_ = 1;
  bool never_changes_ = true;
  int joining_power_ = 3;
  SparseRows forward_;   ///< Twice I + Q / rate.
  SparseRows backward_;  ///< Its transpose.
  Matrix terms_;         ///< Each row is a whole polynomial of that transpose.
};

}  // namespace codonbayes
