#include "codonbayes/phylo/branch_statistics.hpp"

#include <algorithm>

#include "codonbayes/numeric/order.hpp"
#include "codonbayes/numeric/parallel.hpp"

namespace codonbayes {
namespace {

/// What the events on a branch add, at one level.
struct OnBranch {
  RateStatistic own;
  double exit_below = 0;  ///< To the exit rate on all branches below it.
};

std::vector<OnBranch> sum_events(const Histories& histories, const SiteRates& rates, std::span<const int> sites) {
  const int levels = rates.levels;
  std::vector<OnBranch> sums(static_cast<std::size_t>(histories.trees().nodes()) * levels);
  for (const int site : sites) {
    const History& history = histories.all()[site];
    for (int level = 0; level < levels; ++level) sums[level].exit_below += rates.exit(site, history.root, level);
    for (const Event& event : history.events) {
      OnBranch* const branch = &sums[static_cast<std::size_t>(event.branch) * levels];
      for (int level = 0; level < levels; ++level) {
        const double change = rates.exit(site, event.to, level) - rates.exit(site, event.from, level);
        branch[level].own.exposure += (1.0 - event.position) * change;
        branch[level].exit_below += change;
      }
      if (!event.is_substitution()) continue;
      ++branch->own.events;
      const int pair = rates.mutation.graph->pair_between(event.from, event.to);
      for (int level = 0; level < levels && pair != CodonGraph::kSynonymous; ++level)
        branch[level].own.log_factors += rates.table[rates.rows().change(level, pair)][rates.site_group[site]];
    }
  }
  return sums;
}

}  // namespace

std::vector<RateStatistic> branch_statistics(const Histories& histories, const SiteRates& rates) {
  constexpr int kSitesInPiece = 512;
  const SiteTrees& trees = histories.trees();
  // Sites of one column read the same entries of the table, which then stay in the cache.
  const std::vector<int> order = order_by_key(rates.site_group);
  std::vector<std::vector<OnBranch>> pieces((trees.sites() + kSitesInPiece - 1) / kSitesInPiece);
  parallel_ranges(trees.sites(), kSitesInPiece, [&](int begin, int end) {
    pieces[begin / kSitesInPiece] = sum_events(histories, rates, std::span(order).subspan(begin, end - begin));
  });

  const auto levels = static_cast<std::size_t>(rates.levels);
  std::vector<RateStatistic> all(trees.nodes() * levels);
  std::vector<double> exit_below(all.size());
  for (int node = 0; node < trees.nodes(); ++node) {
    for (std::size_t level = 0; level < levels; ++level) {
      const std::size_t at = node * levels + level;
      const double inherited = node == 0 ? 0 : exit_below[trees.parent(node) * levels + level];
      RateStatistic& branch = all[at];
      exit_below[at] = inherited;
      for (const std::vector<OnBranch>& piece : pieces) {
        branch.events += piece[node * levels].own.events;
        branch.exposure += piece[at].own.exposure;
        branch.log_factors += piece[at].own.log_factors;
        exit_below[at] += piece[at].exit_below;
      }
      branch.exposure = trees.has_data(node) ? std::max(0.0, branch.exposure + inherited) : 0;
    }
  }
  return all;
}

}  // namespace codonbayes
