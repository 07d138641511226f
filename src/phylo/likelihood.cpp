#include "codonbayes/phylo/likelihood.hpp"

#include <algorithm>
#include <limits>

#include "pruning.hpp"
#include "site_groups.hpp"

namespace codonbayes {
namespace {

// On a short branch the likeliest path between two codons can take seven jumps, to get round stops and unfit codons.
constexpr Truncation kExactTruncation{.tail = 1e-11, .least = 9, .spare = 0};

double uniformization_rate(const SiteTrees& trees, std::span<const int> sites, const GroupProcess& process,
                           double negligible) {
  CodonSet at_tips = 0;
  for (const int site : sites) {
    for (const Symbol symbol : trees.symbols(site)) {
      if (symbol != kMissing && symbol != SiteTrees::kInner) at_tips |= trees.codons(symbol);
    }
  }
  const CodonVector<double> exits = highest_exits(process);
  double rate = process.neutral_exit;
  for (int codon = 0; codon < kCodons; ++codon) {
    if (process.root[codon] >= negligible || (at_tips >> codon & 1) != 0) rate = std::max(rate, exits[codon]);
  }
  return rate;
}

}  // namespace

std::vector<double> site_log_likelihoods(const SiteTrees& trees, const SiteProcesses& processes, double negligible) {
  std::vector<double> log_likelihoods(trees.sites());
  JumpCountLadder ladder(processes.lengths, kExactTruncation);
  for_each_batch(processes, [&](std::span<const int> sites, const GroupProcess& process) {
    thread_local JumpProcess<double> jumps;
    thread_local Pruning<double> pruning;
    const int rung = rung_above(uniformization_rate(trees, sites, process, negligible));
    const JumpCounts& counts = ladder.at(rung);
    jumps.reset(trees, processes.branch_class, process, rate_of_rung(rung), counts.most_terms());
    pruning.reset(trees, counts, /*keep_powers=*/false);
    for (const int site : sites) {
      log_likelihoods[site] = pruning.prune(site, jumps, false).value_or(-std::numeric_limits<double>::infinity());
    }
  });
  return log_likelihoods;
}

}  // namespace codonbayes
