#pragma once

#include <array>
#include <vector>

#include "branch_queues.hpp"

namespace codonbayes {

/// A value for each nucleotide.
struct alignas(32) Four : std::array<double, kNucleotides> {};

/// The traversals for nucleotides. A row is one vector, so the general kernels would spend their time on its padding,
/// on its scale and on moving it between their steps.
class FourStatePass {
 public:
  /// Writes the log-likelihood of each pattern of the block.
  void up(const ClassTask<double>& task, double* log_likelihoods);
  /// Adds the gradient of the block, given how many sites of each pattern this class accounts for.
  void down(const ClassTask<double>& task, const double* shares, ClassGradient& gradient);

 private:
  struct Rows {
    std::array<Four, kNucleotides> transition;
    std::vector<Four> foot;
    std::vector<Four> top;
    std::vector<int> lifts;  ///< How often each row has been scaled up; empty if none has.
  };

  void join_children(const ClassTask<double>& task, int node);
  [[nodiscard]] double at_root(const ClassTask<double>& task, int row) const;

  std::vector<Rows> nodes_;
  std::vector<std::vector<Four>> posteriors_;  ///< By depth.
  TransitionQueue<double> transitions_;
  GradientQueue<double> gradients_;
};

}  // namespace codonbayes
