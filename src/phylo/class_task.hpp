#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "codonbayes/phylo/mixture_likelihood.hpp"
#include "propagator.hpp"

namespace codonbayes {

/// What a traversal of the tree works on: one class of sites, at a block of patterns.
struct ClassTask {
  std::span<const int> ends;  ///< Of the subtrees.
  std::span<const int> branch_class;
  const std::vector<bool>&
      is_plain;  ///< By node: whether a family of classes shares the rows at the top of its branch.
  const DoubleMatrix& tip_rows;
  const DenseMixture& mixture;
  std::span<const std::optional<Propagator>> propagators;
  const SubtreePatterns& block;
  int site_class;
  bool keeps_rows = true;  ///< As the way down needs.

  [[nodiscard]] int nodes() const { return static_cast<int>(ends.size()); }
  [[nodiscard]] bool is_tip(int node) const { return ends[node] == node + 1; }
  [[nodiscard]] int generator(int node) const { return mixture.generator_of[site_class][branch_class[node]]; }
  [[nodiscard]] const Propagator& propagator(int node) const { return *propagators[generator(node)]; }
};

/// One class's part of a DenseGradient.
struct ClassGradient {
  std::vector<double> by_frequency;
  std::vector<double> by_length;
  std::map<int, DoubleMatrix> by_generator;  ///< In its eigenbasis.

  [[nodiscard]] DoubleMatrix& of_generator(int generator) {
    const int states = static_cast<int>(by_frequency.size());
    return by_generator.try_emplace(generator, states, states).first->second;
  }
};

}  // namespace codonbayes
