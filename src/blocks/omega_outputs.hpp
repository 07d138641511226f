#pragma once

#include <functional>
#include <span>

#include "branch_classes.hpp"
#include "codonbayes/blocks/omega_objective.hpp"
#include "site_classes.hpp"

namespace codonbayes {

/// The parts of a chain on a model of omega, from which its outputs are derived.
struct OmegaBlocks {
  const OmegaAnalysis& model;
  const NamedValues& values;
  const BranchClasses& branches;
  const SiteClasses& classes;
  std::span<const double> lengths;  ///< By node, in substitutions per codon.
  std::function<ClassedHistories()> current;
};

/// The parameters under the names that `fit` gives them, the lengths, and the columns of sites and of branches.
void declare_omega_outputs(Declarations& declared, const OmegaBlocks& blocks);

/// Each site's class, which only a simulation knows.
void declare_true_classes(Declarations& declared, const SiteClasses& classes);

}  // namespace codonbayes
