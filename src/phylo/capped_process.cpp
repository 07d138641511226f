#include "capped_process.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "jump_counts.hpp"
#include "site_groups.hpp"

namespace codonbayes {
namespace {

// A lower cap needs fewer terms, but fewer proposals pass and lnL_capped drifts from lnL.
constexpr double kCapOverNeutral = 1.85;
constexpr double kMostWeightVariance = 0.5;

/// Roughly the variance of a history's weight that comes from tips which are seen in capped codons. At each, a waiting
/// time is proposed at the cap and should be at the exit rate.
double weight_variance(std::span<const SiteTrees::CodonCount> observed, const CodonVector<double>& exits, double cap) {
  double variance = 0;
  for (const auto [codon, tips] : observed) {
    const double excess = exits[codon] - cap;
    if (excess > 0) variance += tips * excess * excess / (cap * (cap + 2 * excess));
  }
  return variance;
}

}  // namespace

CappedProcess::CappedProcess(const SiteTrees& trees, const SiteProcesses& processes, const GroupProcess& process,
                             const CodonVector<double>& highest_exits, int rung)
    : trees_(trees),
      processes_(processes),
      process_(process),
      highest_exits_(highest_exits),
      rung_(rung),
      cap_(rate_of_rung(rung)) {}

double CappedProcess::exit(int node, int codon) const {
  return process_.tables[processes_.branch_class[node]].exit[codon];
}

double CappedProcess::idle_jumps(int node, int codon) const {
  return codon == kUnobserved ? 0 : processes_.lengths[node] * std::max(0.0, cap_ - exit(node, codon));
}

// The integral of the exit rate above the cap, if the codon were held from the given point down to all its tips.
double CappedProcess::excess_below(int branch, float position, int codon) const {
  if (!is_capped(codon)) return 0;
  const auto on_branch = [&](int node) { return processes_.lengths[node] * std::max(0.0, exit(node, codon) - cap_); };
  double excess = branch == 0 ? 0 : (1.0 - position) * on_branch(branch);
  for (int node = branch + 1; node < trees_.end(branch); ++node) excess += on_branch(node);
  return excess;
}

double CappedProcess::log_weight(const History& history) const {
  double weight = -excess_below(0, 0, history.root);
  for (const Event& event : history.events) {
    weight -= excess_below(event.branch, event.position, event.to);
    if (!is_capped(event.from)) continue;
    weight += excess_below(event.branch, event.position, event.from);
    if (event.is_substitution()) weight += std::log(std::max(1.0, exit(event.branch, event.from) / cap_));
  }
  return weight;
}

bool CappedProcess::offer(const History& proposal, History& history, Stream& stream) const {
  if (history.root != kUnobserved && !stream.accept(log_weight(proposal) - log_weight(history))) return false;
  history = proposal;
  return true;
}

void for_each_capped_batch(const SiteTrees& trees, const SiteProcesses& processes,
                           const std::function<void(std::span<const int>, const CappedProcess&)>& body) {
  const auto split_by_cap = [&](std::span<const int> sites, const GroupProcess& process) {
    const CodonVector<double> exits = highest_exits(process);
    thread_local std::vector<int> waiting;
    waiting.assign(sites.begin(), sites.end());
    int rung = rung_above(kCapOverNeutral * process.neutral_exit);
    for (auto first = waiting.begin(); first != waiting.end(); rung += kRungsPerDoubling) {
      const CappedProcess capped(trees, processes, process, exits, rung);
      const auto last = std::stable_partition(first, waiting.end(), [&](int site) {
        return !(weight_variance(trees.observed(site), exits, capped.cap()) > kMostWeightVariance);
      });
      if (first != last) body({first, last}, capped);
      first = last;
    }
  };
  for_each_batch(processes, split_by_cap, trees.ranks_by_likeness());
}

}  // namespace codonbayes
