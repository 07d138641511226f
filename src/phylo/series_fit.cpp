#include "series_fit.hpp"

#include <numeric>
#include <vector>

#include "codonbayes/numeric/special.hpp"

namespace codonbayes {

SiteSeries::SiteSeries(const SiteTrees& trees, int site, const JumpCounts& counts, bool with_spare)
    : trees_(trees), counts_(counts), with_spare_(with_spare) {
  const auto symbols = trees.symbols(site);
  for (int node = 1; node < trees.nodes(); ++node)
    tails_ += symbols[node] == kMissing ? 0 : counts.tail(node, with_spare);
}

// Idle jumps come at the full rate at most, and a union bound over the branches decides nearly all cases.
double SiteSeries::least_chance(const History& history) const {
  double chance = 1 - tails_;
  int branch = 0;
  int room = 0;
  for (const Event& event : history.events) {
    if (!event.is_substitution()) continue;
    if (event.branch != branch) room = counts_.terms(branch = event.branch, with_spare_);
    if (--room == 0) return 0;
    chance -= counts_.weights<double>(branch)[room];
  }
  return chance;
}

double SiteSeries::chance(const History& history, const CappedProcess& process) const {
  std::vector<std::uint8_t> codons(trees_.nodes(), history.root);
  PoissonHead idle;
  double chance = 1;
  auto event = history.events.begin();
  for (int node = 1; node < trees_.nodes(); ++node) {
    std::uint8_t& codon = codons[node] = codons[trees_.parent(node)];
    int room = counts_.terms(node, with_spare_);
    double mean = process.idle_jumps(node, codon);
    for (; event != history.events.end() && event->branch == node; ++event) {
      mean += (1.0 - event->position) * (process.idle_jumps(node, event->to) - process.idle_jumps(node, codon));
      codon = event->to;
      room -= static_cast<int>(event->is_substitution());
    }
    if (room <= 0) return 0;
    if (mean <= 0) continue;
    poisson_head(mean, /*tail=*/1, room, /*spare=*/0, idle);
    chance *= std::accumulate(idle.probabilities.begin(), idle.probabilities.begin() + room, 0.0);
  }
  return chance;
}

}  // namespace codonbayes
