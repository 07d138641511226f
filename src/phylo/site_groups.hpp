#pragma once

#include <functional>
#include <span>

#include "codonbayes/phylo/site_processes.hpp"

namespace codonbayes {

/// Calls `body` in parallel on batches of sites of one group, so that the group's tables stay in the cache. Within a
/// group they come by their `ranks`, if there are any.
void for_each_batch(const SiteProcesses& processes,
                    const std::function<void(std::span<const int> sites, const GroupProcess&)>& body,
                    std::span<const int> ranks = {});

/// For each codon, its highest exit rate on any branch.
[[nodiscard]] CodonVector<double> highest_exits(const GroupProcess& process);

}  // namespace codonbayes
