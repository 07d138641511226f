#pragma once

#include <vector>

#include "codonbayes/phylo/site_processes.hpp"
#include "codonbayes/phylo/site_trees.hpp"

namespace codonbayes {

/// Each site's log-likelihood, in double precision; minus infinity below its range.
///
/// The cost grows with the highest exit rate, which belongs to the least fit codon. One whose probability at the root
/// is below `negligible`, and that no tip of the site's batch can have, is allowed to leave more slowly than it should.
[[nodiscard]] std::vector<double> site_log_likelihoods(const SiteTrees& trees, const SiteProcesses& processes,
                                                       double negligible = 0);

}  // namespace codonbayes
