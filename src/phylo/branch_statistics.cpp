#include "codonbayes/phylo/branch_statistics.hpp"

#include <algorithm>

#include "codonbayes/numeric/order.hpp"

namespace codonbayes {

std::vector<RateStatistic> branch_statistics(const Histories& histories, const CodonMutation& mutation,
                                             const FloatMatrix& table, int levels, std::span<const int> site_group,
                                             std::span<const double> site_omega) {
  const SiteTrees& trees = histories.trees();
  const CodonGraph& graph = *mutation.graph;
  const StatisticRows rows(graph, levels);
  std::vector<RateStatistic> all(static_cast<std::size_t>(trees.nodes()) * levels);
  // An event changes the exit rate on all branches below it; those changes are summed down the tree at the end.
  std::vector<double> exit_at_node(all.size());
  // Sites of one column read the same entries of the table, which then stay in the cache.
  for (const int site : order_by_key(site_group)) {
    const int column = site_group[site];
    const auto exit = [&](int codon, int level) {
      return codon == kUnobserved
                 ? 0
                 : mutation.synonymous.exit[codon] - site_omega[site] * table[rows.dwell(level, codon)][column];
    };
    const History& history = histories.all()[site];
    for (int level = 0; level < levels; ++level) exit_at_node[level] += exit(history.root, level);
    for (const Event& event : history.events) {
      const std::size_t first = static_cast<std::size_t>(event.branch) * levels;
      for (int level = 0; level < levels; ++level) {
        const double change = exit(event.to, level) - exit(event.from, level);
        all[first + level].exposure += (1.0 - event.position) * change;
        exit_at_node[first + level] += change;
      }
      if (!event.is_substitution()) continue;
      ++all[first].events;
      const int pair = graph.pair_between(event.from, event.to);
      for (int level = 0; level < levels && pair != CodonGraph::kSynonymous; ++level)
        all[first + level].log_factors += table[rows.change(level, pair)][column];
    }
  }
  for (int node = 1; node < trees.nodes(); ++node) {
    const std::size_t first = static_cast<std::size_t>(node) * levels;
    for (int level = 0; level < levels; ++level) {
      RateStatistic& branch = all[first + level];
      const double inherited = exit_at_node[static_cast<std::size_t>(trees.parent(node)) * levels + level];
      branch.events = all[first].events;
      branch.exposure = trees.has_data(node) ? std::max(0.0, branch.exposure + inherited) : 0;
      exit_at_node[first + level] += inherited;
    }
  }
  return all;
}

}  // namespace codonbayes
