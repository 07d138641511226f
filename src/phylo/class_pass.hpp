#pragma once

#include <map>
#include <vector>

#include "class_task.hpp"
#include "four_states.hpp"

namespace codonbayes {

/// The traversals for one class of sites. Classes that differ only on some branches are a family, whose first does the
/// plain subtrees for all: it goes up before the others, and down after them.
template <typename Real>
class ClassPass {
 public:
  using Task = ClassTask<Real>;

  /// Writes the log-likelihood of each pattern of the block. `first` is that of the family, which may be this.
  void up(const Task& task, ClassPass& first, double* log_likelihoods);
  /// Adds the gradient of the block, given how many sites of each pattern this class accounts for.
  void down(const Task& task, const double* shares);

  ClassGradient gradient;

 private:
  using Matrix = PaddedMatrix<Real>;

  [[nodiscard]] bool borrows(const Task& task, int node) const {
    return lender_ != nullptr && task.tree.is_plain[node];
  }
  [[nodiscard]] const ClassPass& holder(const Task& task, int node) const {
    return borrows(task, node) ? *lender_ : *this;
  }

  void at_constant_sites(const Task& task, double* log_likelihoods);
  void find_common_states(const Task& task);
  void add_constant_gradient(const Task& task, const double* shares);
  void multiply_children(const Task& task, int node, Matrix& foot);
  void take_scales_of_children(const Task& task, int node);
  void start_at_root(const Task& task, const double* shares, const Real* frequencies, Matrix& posterior);

  std::vector<Matrix> tops_;  ///< By node: the rows at the top of its branch, or at the root.
  std::vector<std::vector<double>> log_scales_;
  std::vector<Real> at_root_;  ///< The likelihood of each of its rows, but for the scale.
  bool lends_ = false;
  ClassPass* lender_ = nullptr;
  std::map<int, Matrix> borrowed_;  ///< By node: the posteriors of the rest of the family at its top.
  FourStatePass four_;
  std::vector<CodonSet> common_;  ///< By row of the root: the states that all tips allow.
  const SubtreePatterns* common_to_ = nullptr;
};

}  // namespace codonbayes
