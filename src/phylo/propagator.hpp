#pragma once

#include <span>
#include <vector>

#include "codonbayes/numeric/float_matrix.hpp"

namespace codonbayes {

/// exp(t Q) of a reversible Q with up to 64 states, applied to rows of conditional likelihoods without forming it:
/// Q = left * diag(values) * transpose(right).
struct Propagator {
  /// All frequencies are positive. `tip_rows` has a row of conditional likelihoods for each symbol.
  Propagator(const DoubleMatrix& generator, std::span<const double> frequencies, const DoubleMatrix& tip_rows);

  /// From the sums that `pull_down` leaves, the derivative by each entry of Q.
  [[nodiscard]] DoubleMatrix generator_gradient(const DoubleMatrix& sums) const;

  /// Has `count_up` count the changes that these rates make. They are a reversible part of Q, with a diagonal of 0.
  void count(const DoubleMatrix& rates);

  std::vector<double> values;
  DoubleMatrix left;
  DoubleMatrix right;
  DoubleMatrix left_transposed;
  DoubleMatrix right_transposed;
  DoubleMatrix inverse_gaps;          ///< 1 / (values[i] - values[j]), or 0 where they all but coincide.
  DoubleMatrix tip_modes;             ///< tip_rows * right.
  std::vector<DoubleMatrix> counted;  ///< In the eigenbasis.
};

/// Scratch space of one thread.
struct PropagatorScratch {
  DoubleMatrix rows;
  DoubleMatrix square;
  DoubleMatrix transition;
};

/// product = first * second.
void multiply(const DoubleMatrix& first, const DoubleMatrix& second, DoubleMatrix& product);

/// exp(length * Q), whose entries are all positive.
void transition_matrix(const Propagator& propagator, double length, DoubleMatrix& transition,
                       PropagatorScratch& scratch);

/// From the derivative by each entry of the transition matrix, adds to `sums` and returns the derivative by the length.
double add_transition_gradient(const Propagator& propagator, double length, const DoubleMatrix& by_transition,
                               DoubleMatrix& sums, PropagatorScratch& scratch);

/// What `push_up` was given and gave. A tip needs no `foot`.
struct BranchRows {
  DoubleMatrix foot;
  DoubleMatrix modes;  ///< foot * right. Empty if the rows are so many that the transition matrix was formed.
  DoubleMatrix top;
  std::vector<DoubleMatrix> changes;  ///< For each of `counted`: how many to expect below, given the row and the state.
};

/// Takes the rows from the foot of a branch to its top, where all are positive. A tip comes with its `modes`, and with
/// its rows in `top`.
void push_up(const Propagator& propagator, double length, BranchRows& branch, PropagatorScratch& scratch);

/// After `push_up`, takes `changes` from the foot of the branch to its top.
void count_up(const Propagator& propagator, double length, BranchRows& branch, PropagatorScratch& scratch);

/// The reverse of `push_up`. `posterior` holds each row's weighted probabilities of the states at the top of the branch
/// and, if there is a `foot`, comes back with those at the foot. Adds to `sums`, and returns the derivative of the
/// log-likelihood by the length.
double pull_down(const Propagator& propagator, double length, const BranchRows& branch, DoubleMatrix& posterior,
                 DoubleMatrix& sums, PropagatorScratch& scratch);

/// Some rows of a matrix, in any order and with repeats.
struct ChosenRows {
  const DoubleMatrix& matrix;
  const int* rows;  ///< Null for each in turn.
};

/// Sets each row of `product`, which may be `first` itself, to that of `first` times that of `second`, scales it to a
/// sum near 1, and adds the logarithm of the divisor to its place in `log_scales`.
void multiply_rows(ChosenRows first, ChosenRows second, DoubleMatrix& product, std::span<double> log_scales);

/// Adds row i of `terms` to row `target[i]` of `sums`.
void add_rows(const DoubleMatrix& terms, std::span<const int> target, DoubleMatrix& sums);

}  // namespace codonbayes
