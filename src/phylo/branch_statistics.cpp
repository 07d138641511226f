#include "codonbayes/phylo/branch_statistics.hpp"

#include <algorithm>

namespace codonbayes {

std::vector<RateStatistic> branch_statistics(const Histories& histories, const CodonMutation& mutation,
                                             const FloatMatrix& table, std::span<const int> site_group) {
  const SiteTrees& trees = histories.trees();
  const StatisticRows rows(*mutation.graph, 1);
  std::vector<RateStatistic> branches(trees.nodes());
  // An event changes the exit rate on all branches below it; those changes are summed down the tree at the end.
  std::vector<double> exit_at_node(trees.nodes());
  for (int site = 0; site < trees.sites(); ++site) {
    const auto exit = [&](int codon) {
      return codon == kUnobserved ? 0 : mutation.synonymous.exit[codon] - table[rows.dwell(0, codon)][site_group[site]];
    };
    const History& history = histories.all()[site];
    exit_at_node[0] += exit(history.root);
    for (const Event& event : history.events) {
      const double change = exit(event.to) - exit(event.from);
      branches[event.branch].events += event.is_substitution() ? 1 : 0;
      branches[event.branch].exposure += (1.0 - event.position) * change;
      exit_at_node[event.branch] += change;
    }
  }
  for (int node = 1; node < trees.nodes(); ++node) {
    branches[node].exposure = std::max(0.0, branches[node].exposure + exit_at_node[trees.parent(node)]);
    exit_at_node[node] += exit_at_node[trees.parent(node)];
  }
  return branches;
}

}  // namespace codonbayes
