#pragma once

#include <cstdint>
#include <vector>

#include "codonbayes/data/alignment.hpp"
#include "codonbayes/data/tree.hpp"
#include "codonbayes/numeric/random.hpp"
#include "codonbayes/phylo/history.hpp"
#include "codonbayes/phylo/site_processes.hpp"

namespace codonbayes {

/// Appends what happens to a codon on one branch, and returns the codon at its end.
std::uint8_t evolve(int branch, double length, const RateTable& table, std::uint8_t codon, Stream& stream,
                    std::vector<Event>& events);

/// Runs each site's process down the tree, writes the tips' codons into the alignment, and returns the histories.
std::vector<History> simulate_sites(const Tree& tree, const SiteProcesses& processes, const StreamFamily& streams,
                                    Alignment& alignment);

/// The tips' codons alone, one taxon after another, in a small part of that time.
[[nodiscard]] std::vector<Symbol> simulate_tips(const Tree& tree, const SiteProcesses& processes,
                                                const StreamFamily& streams);

}  // namespace codonbayes
