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
class BranchLengths {
 public:
  [[nodiscard]] static std::vector<Option> options();
  /// The tree whose branches get lengths.
  [[nodiscard]] static Tree tree_for(const Tree& input, const Settings& settings);

  BranchLengths(Declarations& declared, const Settings& settings, const Tree& tree);

  /// By node.
  [[nodiscard]] std::span<const double> values() const { return lengths_; }

  void start(Stream& stream);
  void draw_from_prior(Stream& stream);
  /// Takes the tree's lengths unless the user has fixed others.
  void take_from(const Tree& tree);
  void update(std::span<const RateStatistic> branches, Stream& stream);

 private:
  void update_mean(std::span<const RateStatistic> branches, Stream& stream);

  double prior_log_median_;
  double prior_log_deviation_;
  std::vector<double> lengths_;
  double mean_;
  bool lengths_are_free_;
  bool mean_is_free_;
};

/// Declares the tree, and its branches as the dimension `branch`.
void declare_branches(Declarations& declared, const Tree& tree);

}  // namespace codonbayes
