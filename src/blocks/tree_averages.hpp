#pragma once

#include <span>
#include <vector>

#include "codonbayes/phylo/branch_effects.hpp"

namespace codonbayes {

/// At the geometric mean of the effect over the length of the tree.
[[nodiscard]] Strength typical_strength(const BranchEffects& effects, std::span<const double> lengths);

/// Branches of similar effects.
struct TreePart {
  Strength strength;  ///< At their geometric mean.
  double share;       ///< Of the tree's length.
};

/// At most `most` parts of about equal length, or one for each value if there are no more than that. Unlike the weights
/// of `BranchEffects::levels`, the shares are never negative, so they can also average what is not smooth.
[[nodiscard]] std::vector<TreePart> parts_of_tree(const BranchEffects& effects, std::span<const double> lengths,
                                                  int most);

}  // namespace codonbayes
