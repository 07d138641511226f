#pragma once

#include <map>
#include <span>
#include <vector>

#include "codonbayes/phylo/mixture_likelihood.hpp"
#include "transition_series.hpp"

namespace codonbayes {

/// What a traversal of the tree works on: one class of sites, at a block of patterns.
template <typename Real>
struct ClassTask {
  const PruningTree& tree;
  const DoubleMatrix& tip_rows;
  const SparseRows& states_of_symbol;  ///< The same.
  const DenseMixture& mixture;         ///< Its lengths are not those of this tree.
  std::span<const double> lengths;
  std::span<const TransitionSeries<Real>* const> all_series;  ///< By generator.
  const SubtreePatterns& block;
  int site_class;
  bool keeps_rows = true;  ///< As the way down needs.

  [[nodiscard]] int nodes() const { return tree.tree.size(); }
  [[nodiscard]] int states() const { return tip_rows.columns(); }
  [[nodiscard]] int end(int node) const { return tree.ends[node]; }
  [[nodiscard]] bool is_tip(int node) const { return end(node) == node + 1; }
  [[nodiscard]] int generator(int node) const { return mixture.generator_of[site_class][tree.branch_class[node]]; }
  [[nodiscard]] const TransitionSeries<Real>& series(int node) const { return *all_series[generator(node)]; }
};

/// One class's part of a DenseGradient.
struct ClassGradient {
  std::vector<double> by_frequency;
  std::vector<double> by_length;
  std::map<int, DoubleMatrix> by_generator;
};

}  // namespace codonbayes
