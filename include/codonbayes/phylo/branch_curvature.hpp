#pragma once

#include <span>
#include <vector>

#include "codonbayes/phylo/mixture_likelihood.hpp"

namespace codonbayes {

/// A mixture whose branches each have a length, and perhaps one more parameter of their own.
struct BranchParameters {
  std::span<const int> branch_class;
  std::span<const double> lengths;
  /// The `lengths` of these are factors on those above. The first is the mixture itself. With a second parameter, two
  /// more follow, in which every branch has moved it down and up by a small step, which is its unit.
  std::vector<DenseMixture> mixtures;

  [[nodiscard]] int kinds() const { return mixtures.size() == 1 ? 1 : 2; }
};

/// The second derivatives of the log-likelihood by those parameters, at `node * kinds + kind`, where lengths are kind
/// 0. It costs as much as a few dozen gradients, however many branches there are up to several hundred.
[[nodiscard]] DoubleMatrix branch_curvature(const Tree& tree, const Alignment& alignment, const DoubleMatrix& tip_rows,
                                            const BranchParameters& parameters);

}  // namespace codonbayes
