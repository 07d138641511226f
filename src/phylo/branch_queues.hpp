#pragma once

#include <map>
#include <vector>

#include "class_task.hpp"

// A traversal takes one branch at a time, while a TransitionSeries is quick only on batches. These stand between them.

namespace codonbayes {

/// The branches that a traversal will visit, in batches that each have one generator.
template <typename Real>
struct BranchBatches {
  /// `wanted` chooses among the nodes, which come in preorder or its reverse.
  template <typename Wanted>
  void start(const ClassTask<Real>& given, bool upwards, const Wanted& wanted) {
    task = &given;
    nodes.clear();
    lengths.clear();
    for (int step = 1; step < given.nodes(); ++step) {
      const int node = upwards ? given.nodes() - step : step;
      if (!wanted(node)) continue;
      nodes.push_back(node);
      lengths.push_back(given.lengths[node]);
    }
    first = next = end = 0;
  }

  void open_batch();
  [[nodiscard]] std::span<const double> batch_lengths() const { return std::span(lengths).subspan(first, end - first); }

  const ClassTask<Real>* task = nullptr;
  std::vector<int> nodes;
  std::vector<double> lengths;
  int first = 0;  ///< Of the batch, as a place in `nodes`.
  int next = 0;
  int end = 0;
  PaddedMatrix<Real> matrices;  ///< One in each row.
};

template <typename Real>
class TransitionQueue : BranchBatches<Real> {
 public:
  using BranchBatches<Real>::start;

  /// The transition matrix of the next branch, which lasts until the next call.
  const Real* take();
};

template <typename Real>
class GradientQueue : BranchBatches<Real> {
 public:
  using BranchBatches<Real>::start;

  /// A matrix of zeros, to which the caller adds the derivative by the next branch's transition matrix.
  Real* take(ClassGradient& gradient);
  void finish(ClassGradient& gradient);

 private:
  std::map<int, PaddedMatrix<Real>> sums_;  ///< By generator, while some of its branches are still to come.
  PaddedMatrix<Real> spare_;
  std::vector<int> last_place_;  ///< By generator.
};

}  // namespace codonbayes
