#pragma once

#include <span>

#include "codonbayes/numeric/matrix_products.hpp"

// The steps of pruning on rows of doubles. A transition matrix is as a TransitionSeries gives it.

namespace codonbayes {

/// Some rows of a matrix, in any order and with repeats.
struct ChosenRows {
  const DoubleMatrix& matrix;
  const int* rows;  ///< Null for each in turn.
};

/// Sets each row of `product`, which may be `first` itself, to that of `first` times that of `second`. A row that gets
/// very small is scaled up, and the logarithm of the divisor is added to its place in `log_scales`.
void multiply_rows(ChosenRows first, ChosenRows second, DoubleMatrix& product, std::span<double> log_scales);

/// Sets row j of `sums`, which has its shape already, to the sum of the rows i of `terms` with `target[i]` = j. Each j
/// occurs, and first does so after all lower ones.
void gather_rows(const DoubleMatrix& terms, std::span<const int> target, DoubleMatrix& sums);

/// The top of a tip's branch: each symbol's row is the sum of the rows of `transition` at the states that it allows.
void push_tip(const SparseRows& states_of_symbol, std::span<const int> symbols, const double* transition,
              DoubleMatrix& top);

/// The reverse of `push_tip`. `posterior` has each row's weighted probabilities of the states at the top of the branch.
/// Adds the derivative of the log-likelihood by each entry of the transition matrix.
void pull_tip(const SparseRows& states_of_symbol, std::span<const int> symbols, const DoubleMatrix& top,
              const DoubleMatrix& posterior, double* by_transition);

/// The same for an inner branch, where top = foot * transition. `posterior` comes back with the probabilities at the
/// foot. `balance` has a row of the equilibrium frequencies, and one of their reciprocals.
void pull_down(const double* transition, const DoubleMatrix& balance, const DoubleMatrix& foot, const DoubleMatrix& top,
               DoubleMatrix& posterior, double* by_transition);

/// Multiplies each entry (i, j) by exp(times[i] * rates[j]) - 1.
void scale_by_decay(const double* rates, std::span<const double> times, DoubleMatrix& rows);

}  // namespace codonbayes
