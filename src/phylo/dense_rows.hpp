#pragma once

#include <span>

#include "codonbayes/numeric/matrix_products.hpp"

namespace codonbayes {

/// Some rows of a matrix, in any order and with repeats.
template <typename Real>
struct ChosenRows {
  const PaddedMatrix<Real>& matrix;
  const int* rows;  ///< Null for each in turn.
};

/// The steps of pruning. A transition matrix is as a TransitionSeries gives it. Feet and posteriors may have spare
/// rows.
template <typename Real>
class RowSteps {
 public:
  using Matrix = PaddedMatrix<Real>;

  virtual ~RowSteps() = default;

  /// For each of `log_scales`, sets a row of `product`, which may be `first` itself, to that of `first` times that of
  /// `second`. A row that gets very small is scaled up, and the logarithm of the divisor is added to its scale.
  virtual void multiply_rows(ChosenRows<Real> first, ChosenRows<Real> second, Matrix& product,
                             std::span<double> log_scales) const = 0;

  /// Sets row j of `sums` to the sum of the rows i of `terms` with `target[i]` = j. Each j first occurs after all
  /// lower.
  virtual void gather_rows(const Matrix& terms, std::span<const int> target, Matrix& sums) const = 0;

  /// The top of a tip's branch: each symbol's row is the sum of the rows of `transition` at the states that it allows.
  virtual void push_tip(const SparseRows& states_of_symbol, std::span<const int> symbols, const Real* transition,
                        Matrix& top) const = 0;

  /// The reverse of `push_tip`. `posterior` has each row's weighted probabilities of the states at the top of the
  /// branch. Adds the derivative of the log-likelihood by each entry of the transition matrix.
  virtual void pull_tip(const SparseRows& states_of_symbol, std::span<const int> symbols, const Matrix& top,
                        const Matrix& posterior, Real* by_transition) const = 0;

  /// The same for an inner branch, where top = foot * transition. `posterior` comes back with the probabilities at the
  /// foot. `balance` has a row of the equilibrium frequencies, and one of their reciprocals.
  virtual void pull_down(const Real* transition, const Matrix& balance, const Matrix& foot, const Matrix& top,
                         Matrix& posterior, Real* by_transition) const = 0;
};

/// Those for the processor's vectors, of float or double.
template <typename Real = double>
const RowSteps<Real>& row_steps();

/// Multiplies each entry (i, j) by exp(times[i] * rates[j]) - 1.
void scale_by_decay(const double* rates, std::span<const double> times, DoubleMatrix& rows);

}  // namespace codonbayes
