#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>

#include "branch_classes.hpp"
#include "codonbayes/parameters/omega_analysis.hpp"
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

/// As in `fit`, that on the first marked class of branches, if there is one.
[[nodiscard]] double omega_of(const ClassTable& table, const ClassTable::SiteClass& one);
[[nodiscard]] double alpha_of(const ClassTable& table, const ClassTable::SiteClass& one);

/// The parameters' names in a run file, which takes a slash, as in a viral strain, for the end of a group's name.
[[nodiscard]] std::map<std::string, std::string> names_without_slashes(const NamedValues& values);

/// The parameters under the names that `fit` gives them, the lengths, and the columns of sites and of branches.
void declare_omega_outputs(Declarations& declared, const OmegaBlocks& blocks);

/// Each site's class, which only a simulation knows.
void declare_true_classes(Declarations& declared, const SiteClasses& classes);

}  // namespace codonbayes
