#pragma once

#include <vector>

#include "codonbayes/data/alignment.hpp"
#include "codonbayes/data/tree.hpp"
#include "codonbayes/numeric/random.hpp"
#include "codonbayes/phylo/history.hpp"
#include "codonbayes/phylo/site_processes.hpp"

namespace codonbayes {

/// Runs each site's process down the tree, writes the tips' codons into the alignment, and returns the histories.
std::vector<History> simulate_sites(const Tree& tree, const SiteProcesses& processes, const StreamFamily& streams,
                                    Alignment& alignment);

}  // namespace codonbayes
