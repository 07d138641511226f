#pragma once

#include <map>
#include <vector>

#include "class_task.hpp"

// A traversal takes one branch at a time, while a TransitionSeries is quick only on batches. These stand between them.

namespace codonbayes {

/// The branches that a traversal will visit, in batches that each have one generator.
class BranchQueue {
 public:
  /// `wanted` chooses among the nodes, which come in preorder or its reverse.
  template <typename Wanted>
  void start(const ClassTask& task, bool upwards, const Wanted& wanted) {
    task_ = &task;
    nodes_.clear();
    lengths_.clear();
    for (int step = 1; step < task.nodes(); ++step) {
      const int node = upwards ? task.nodes() - step : step;
      if (!wanted(node)) continue;
      nodes_.push_back(node);
      lengths_.push_back(task.lengths[node]);
    }
    first_ = next_ = end_ = 0;
    matrices_.reshape(TransitionSeries::kBatch, task.states() * task.tip_rows.stride());
  }

 protected:
  void open_batch();
  [[nodiscard]] std::span<const double> batch_lengths() const { return {&lengths_[first_], &lengths_[0] + end_}; }

  const ClassTask* task_ = nullptr;
  std::vector<int> nodes_;
  std::vector<double> lengths_;
  int first_ = 0;  ///< Of the batch, as a place in `nodes_`.
  int next_ = 0;
  int end_ = 0;
  DoubleMatrix matrices_;  ///< One in each row.
};

class TransitionQueue : public BranchQueue {
 public:
  /// The transition matrix of the next branch, which lasts until the next call.
  const double* next();
};

class GradientQueue : public BranchQueue {
 public:
  /// A matrix of zeros, to which the caller adds the derivative by the next branch's transition matrix.
  double* next(ClassGradient& gradient);
  void finish(ClassGradient& gradient);

 private:
  std::map<int, DoubleMatrix> sums_;  ///< By generator, while some of its branches are still to come.
  DoubleMatrix spare_;
  std::vector<int> last_place_;  ///< By generator.
};

}  // namespace codonbayes
