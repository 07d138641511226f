#pragma once

#include <functional>
#include <span>
#include <vector>

#include "codonbayes/process/rate_table.hpp"

namespace codonbayes {

/// The substitution process that a group of sites shares.
struct GroupProcess {
  CodonVector<double> root;
  std::vector<RateTable> tables;   ///< One for each class of branches.
  double neutral_exit = 0;         ///< The mean exit rate without selection on the amino acids.
  double least_relative_size = 1;  ///< The lowest population size of a branch, over the root's.
};

/// The map from (site, branch) to rates.
struct SiteProcesses {
  std::vector<int> site_group;
  std::vector<int> branch_class;    ///< By node.
  std::span<const double> lengths;  ///< By node.
  /// Fills in the process of a site, which is that of its whole group. Called from several threads at once.
  std::function<void(int site, GroupProcess&)> fill;
};

}  // namespace codonbayes
