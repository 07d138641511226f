#pragma once

#include <span>
#include <vector>

#include "codonbayes/blocks/declarations.hpp"
#include "codonbayes/core/option.hpp"
#include "codonbayes/data/tree.hpp"
#include "codonbayes/numeric/random.hpp"
#include "codonbayes/phylo/branch_statistics.hpp"

namespace codonbayes {

/// Free branch lengths: exponential, with a mean that is log-normal.
///
/// They serve reversible processes, which cannot tell where on its branch the root lies. So histories always run on
/// the tree without that root. If the user keeps it, its branch is the sum of two lengths, split at random.
class BranchLengths {
 public:
  [[nodiscard]] static std::vector<Option> options();

  BranchLengths(Declarations& declared, const Settings& settings, const Tree& input);

  /// The tree of the histories.
  [[nodiscard]] const Tree& tree() const { return tree_; }
  /// By node of `tree()`.
  [[nodiscard]] std::span<const double> values() const { return lengths_; }
  /// The tree that the user sees, with the current lengths.
  [[nodiscard]] Tree reported_tree() const;

  void start(Stream& stream);
  /// Takes the input tree's lengths if it has them.
  void draw_from_prior(Stream& stream);
  /// Takes the input tree's lengths unless the user has fixed others.
  void take_given_values();
  void update(std::span<const RateStatistic> branches, Stream& stream);

 private:
  void update_mean(std::span<const RateStatistic> branches, Stream& stream);
  void sum_reported();

  double prior_log_median_;
  double prior_log_deviation_;
  Tree tree_;
  Tree reported_tree_;
  std::vector<int> branch_of_;  ///< For each reported node, the node of `tree_` whose branch holds its own.
  std::vector<int> pieces_;     ///< For each node of `tree_`, how many reported branches its branch holds.
  std::vector<double> reported_;
  std::vector<double> lengths_;
  double mean_;
  bool lengths_are_free_;
  bool mean_is_free_;
};

/// Declares the tree, and its branches as the dimension `branch`.
void declare_branches(Declarations& declared, const Tree& tree);

}  // namespace codonbayes
