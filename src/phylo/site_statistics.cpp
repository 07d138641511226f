#include "codonbayes/phylo/site_statistics.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>
#include <utility>

#include "codonbayes/numeric/order.hpp"
#include "codonbayes/numeric/parallel.hpp"

namespace codonbayes {

SiteStatistics::SiteStatistics(const Histories& histories, const CodonGraph& graph, std::span<const double> lengths,
                               const BranchEffects& effects, double tolerance)
    : histories_(histories),
      graph_(graph),
      revision_(histories.revision()),
      lengths_(lengths),
      lengths_used_(lengths.begin(), lengths.end()),
      effects_(effects),
      effects_used_(effects),
      branch_levels_(effects.levels(&histories.trees(), tolerance)),
      levels_(effects.strengths(branch_levels_.log_values)),
      rows_(graph, levels_.count()),
      start_{0} {
  reduce();
  std::vector<int> roots;
  for (const History& history : histories.all()) roots.push_back(graph.code().amino_acid(history.root));
  order_ = order_by_key(roots);
}

const SiteStatistics* SiteStatistics::rough() const {
  constexpr int kLeastLevels = 4;
  constexpr double kRoughTolerance = 0.15;
  if (!rough_ && levels_.count() >= kLeastLevels)
    rough_ = std::make_unique<SiteStatistics>(histories_, graph_, lengths_, effects_, kRoughTolerance);
  return rough_.get();
}

void SiteStatistics::reduce() {
  const SiteTrees& trees = histories_.trees();
  const int levels = levels_.count();
  const auto by_level = [levels](std::vector<double>& values, std::size_t index) { return &values[index * levels]; };
  std::vector<double> length_below(static_cast<std::size_t>(trees.nodes()) * levels);
  for (int node = trees.nodes() - 1; node > 0; --node) {
    for (int level = 0; level < levels; ++level) {
      by_level(length_below, trees.parent(node))[level] +=
          by_level(length_below, node)[level] + lengths_[node] * branch_levels_.weights_of(node)[level];
    }
  }

  std::vector<double> dwell(static_cast<std::size_t>(kUnobserved + 1) * levels);
  std::vector<double> changes(static_cast<std::size_t>(graph_.pair_count()) * levels);
  std::vector<int> pairs;
  const auto move_into_term = [&](int row, double& value) {
    if (value != 0) terms_.push_back({row, static_cast<float>(std::exchange(value, 0))});
  };
  for (const History& history : histories_.all()) {
    for (const int shift : {0, 2, 4}) ++root_nucleotides_[history.root >> shift & 3];
    terms_.push_back({StatisticRows::root(graph_.code().amino_acid(history.root)), 1});

    // An event hands all the length below it from one codon to another, so branches without events cost nothing.
    CodonSet visited = CodonSet{1} << history.root;
    std::copy_n(length_below.begin(), levels, by_level(dwell, history.root));
    for (const Event& event : history.events) {
      const double* const weights = branch_levels_.weights_of(event.branch);
      const double on_branch = (1.0 - event.position) * lengths_[event.branch];
      for (int level = 0; level < levels; ++level) {
        const double length = on_branch * weights[level] + by_level(length_below, event.branch)[level];
        by_level(dwell, event.from)[level] -= length;
        by_level(dwell, event.to)[level] += length;
      }
      if (!event.is_substitution()) continue;
      visited |= CodonSet{1} << event.to;
      ++nucleotide_changes_[nucleotide_change(event.from, event.to)];
      const int pair = graph_.pair_between(event.from, event.to);
      if (pair == CodonGraph::kSynonymous) continue;
      pairs.push_back(pair);
      for (int level = 0; level < levels; ++level) by_level(changes, pair)[level] += weights[level];
    }

    for (const int pair : pairs) {
      for (int level = 0; level < levels; ++level)
        move_into_term(rows_.change(level, pair), by_level(changes, pair)[level]);
    }
    nonsynonymous_.push_back(static_cast<double>(pairs.size()));
    pairs.clear();
    const std::size_t first_dwell = terms_.size();
    for (; visited != 0; visited &= visited - 1) {
      const int codon = std::countr_zero(visited);
      for (int level = 0; level < levels; ++level) {
        codon_lengths_[codon] += by_level(dwell, codon)[level];
        move_into_term(rows_.dwell(level, codon), by_level(dwell, codon)[level]);
      }
    }
    for (const Term& term : std::span(terms_).subspan(first_dwell)) dwell_.push_back(term.value);
    start_.push_back(terms_.size());
    dwell_start_.push_back(dwell_.size());
  }
}

void SiteStatistics::set_omegas(std::span<const double> site_omega) {
  for (int site = 0; site < sites(); ++site) {
    std::size_t term = start_[site + 1];
    for (std::size_t i = dwell_start_[site + 1]; i-- > dwell_start_[site];)
      terms_[--term].value = static_cast<float>(site_omega[site] * dwell_[i]);
  }
}

std::vector<RateStatistic> SiteStatistics::for_omega(const FloatMatrix& table, std::span<const int> site_group) const {
  require_fresh();
  std::vector<RateStatistic> statistics(sites());
  for (int site = 0; site < sites(); ++site) {
    double exposure = 0;
    std::size_t term = start_[site + 1];
    for (std::size_t i = dwell_start_[site + 1]; i-- > dwell_start_[site];)
      exposure -= dwell_[i] * table[terms_[--term].row][site_group[site]];
    statistics[site] = {nonsynonymous_[site], std::max(0.0, exposure)};
  }
  return statistics;
}

void SiteStatistics::sum_by(std::span<const int> site_group, int groups, FloatMatrix& totals) const {
  require_fresh();
  totals.assign(rows_.count(), groups);
  const std::vector<int> order = order_by_key(site_group);
  const auto group_of = [&](int site) { return site_group[site]; };
  parallel_ranges(groups, profile_grain(levels_), [&](int begin, int end) {
    for (auto site = std::ranges::lower_bound(order, begin, {}, group_of); site != order.end(); ++site) {
      const int group = group_of(*site);
      if (group >= end) break;
      for (const auto [row, value] : of(*site)) totals[row][group] += value;
    }
  });
}

void SiteStatistics::require_fresh() const {
  if (revision_ != histories_.revision() || !std::ranges::equal(lengths_, lengths_used_) || effects_ != effects_used_) {
    throw std::logic_error("site statistics were used after the histories or the branches moved");
  }
}

}  // namespace codonbayes
