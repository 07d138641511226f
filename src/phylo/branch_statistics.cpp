#include "codonbayes/phylo/branch_statistics.hpp"

#include <algorithm>

#include "codonbayes/numeric/parallel.hpp"

namespace codonbayes {

std::vector<RateStatistic> branch_statistics(const Histories& histories, const CodonMutation& mutation,
                                             const FloatMatrix& table, int levels, std::span<const int> site_group,
                                             std::span<const double> site_omega) {
  const SiteTrees& trees = histories.trees();
  const CodonGraph& graph = *mutation.graph;
  const StatisticRows rows(graph, levels);
  std::vector<RateStatistic> all(static_cast<std::size_t>(trees.nodes()) * levels);
  parallel_ranges(levels, 1, [&](int level, int /*end*/) {
    std::vector<RateStatistic> branches(trees.nodes());
    // An event changes the exit rate on all branches below it; those changes are summed down the tree at the end.
    std::vector<double> exit_at_node(trees.nodes());
    for (int site = 0; site < trees.sites(); ++site) {
      const int column = site_group[site];
      const auto exit = [&](int codon) {
        return codon == kUnobserved
                   ? 0
                   : mutation.synonymous.exit[codon] - site_omega[site] * table[rows.dwell(level, codon)][column];
      };
      const History& history = histories.all()[site];
      exit_at_node[0] += exit(history.root);
      for (const Event& event : history.events) {
        RateStatistic& branch = branches[event.branch];
        const double change = exit(event.to) - exit(event.from);
        branch.exposure += (1.0 - event.position) * change;
        exit_at_node[event.branch] += change;
        if (!event.is_substitution()) continue;
        ++branch.events;
        const int pair = graph.pair_between(event.from, event.to);
        if (pair != CodonGraph::kSynonymous) branch.log_factors += table[rows.change(level, pair)][column];
      }
    }
    for (int node = 1; node < trees.nodes(); ++node) {
      const double inherited = exit_at_node[trees.parent(node)];
      branches[node].exposure = trees.has_data(node) ? std::max(0.0, branches[node].exposure + inherited) : 0;
      exit_at_node[node] += inherited;
      all[static_cast<std::size_t>(node) * levels + level] = branches[node];
    }
  });
  return all;
}

}  // namespace codonbayes
