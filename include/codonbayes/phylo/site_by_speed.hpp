#pragma once

#include <span>
#include <vector>

#include "codonbayes/phylo/mixture_likelihood.hpp"

namespace codonbayes {

/// One site's log-likelihood under one generator, as a function of a factor on all lengths. A single row cannot repay
/// forming the transition matrices, so this takes it through the generator's eigenvectors.
class SiteBySpeed {
 public:
  /// The mixture has one generator. `tip_rows` is as `symbol_rows` gives it, and `symbols` go by taxon.
  SiteBySpeed(const Tree& tree, const DenseMixture& mixture, const DoubleMatrix& tip_rows,
              std::span<const Symbol> symbols);

  [[nodiscard]] double log_likelihood(double speed);

 private:
  /// The branches that have the same number of others on their longest way to a tip go up together.
  struct Level {
    std::vector<int> nodes;
    std::vector<double> lengths;
    DoubleMatrix rows;
  };

  std::vector<int> ends_;  ///< Of the subtrees.
  std::vector<double> frequencies_;
  /// Q = transpose(from_modes_) * diag(values_) * transpose(to_modes_).
  DoubleMatrix values_;
  DoubleMatrix to_modes_;
  DoubleMatrix from_modes_;
  std::vector<Level> levels_;
  std::vector<double*> row_of_;  ///< By node.
  DoubleMatrix tips_;
  DoubleMatrix tip_modes_;
  DoubleMatrix modes_;
};

}  // namespace codonbayes
