#pragma once

#include <vector>

#include "codonbayes/phylo/site_processes.hpp"
#include "codonbayes/phylo/site_trees.hpp"

namespace codonbayes {

enum class Precision {
  kFull,   ///< Double precision throughout. The cost grows with the exit rate of the least fit codon.
  kQuick,  ///< To about 1e-5 a site, at a cost that has a bound however unfit the codons that no tip has.
};

/// Each site's log-likelihood; minus infinity below the range of a double.
[[nodiscard]] std::vector<double> site_log_likelihoods(const SiteTrees& trees, const SiteProcesses& processes,
                                                       Precision precision);

}  // namespace codonbayes
