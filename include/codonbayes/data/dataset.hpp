#pragma once

#include <array>
#include <vector>

#include "codonbayes/data/alignment.hpp"
#include "codonbayes/data/genetic_code.hpp"
#include "codonbayes/data/tree.hpp"

namespace codonbayes {

/// Positive values that sum to 1, in the order of `kAminoAcidLetters`.
using Profile = std::array<double, kAminoAcids>;

/// Inputs that agree with each other.
struct Dataset {
  GeneticCode code;
  Alignment alignment;
  /// Its tips are the alignment's taxa, at least two. No node has a single child, and every node has a name of its own.
  /// Either all branches have lengths, which are positive, or none has.
  Tree tree;
  std::vector<Profile> profiles = {};  ///< Measured preferences: one for each site, or none.
};

}  // namespace codonbayes
