#include "codonbayes/phylo/site_statistics.hpp"

#include <algorithm>
#include <bit>
#include <functional>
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
      sites_(histories.trees().sites()) {
  constexpr int kSitesInPiece = 256;
  std::vector<int> roots;
  for (const History& history : histories.all()) roots.push_back(graph.code().amino_acid(history.root));
  order_ = order_by_key(roots);
  const std::vector<double> length_below = lengths_below();
  pieces_.resize((sites() + kSitesInPiece - 1) / kSitesInPiece);
  parallel_ranges(sites(), kSitesInPiece, [&](int begin, int end) {
    reduce(std::span(order_).subspan(begin, end - begin), length_below, pieces_[begin / kSitesInPiece]);
  });
  for (const Piece& piece : pieces_) totals_.add(piece.totals);
}

void SiteStatistics::Totals::add(const Totals& more) {
  const auto add_to = [](auto& sums, const auto& terms) {
    std::ranges::transform(sums, terms, sums.begin(), std::plus());
  };
  add_to(codon_lengths, more.codon_lengths);
  add_to(nucleotide_changes, more.nucleotide_changes);
  add_to(root_nucleotides, more.root_nucleotides);
  nonsynonymous += more.nonsynonymous;
}

const SiteStatistics* SiteStatistics::rough() const {
  constexpr int kLeastLevels = 4;
  constexpr double kRoughTolerance = 0.15;
  if (!rough_ && levels_.count() >= kLeastLevels)
    rough_ = std::make_unique<SiteStatistics>(histories_, graph_, lengths_, effects_, kRoughTolerance);
  return rough_.get();
}

std::vector<double> SiteStatistics::lengths_below() const {
  const SiteTrees& trees = histories_.trees();
  const auto levels = static_cast<std::size_t>(levels_.count());
  std::vector<double> below(trees.nodes() * levels);
  for (int node = trees.nodes() - 1; node > 0; --node) {
    for (std::size_t level = 0; level < levels; ++level) {
      below[trees.parent(node) * levels + level] +=
          below[node * levels + level] + lengths_[node] * branch_levels_.weights_of(node)[level];
    }
  }
  return below;
}

void SiteStatistics::reduce(std::span<const int> chosen, std::span<const double> length_below, Piece& piece) {
  const int levels = levels_.count();
  const auto by_level = [levels](auto& values, std::size_t index) { return &values[index * levels]; };
  Totals totals;
  std::vector<Term> terms;
  std::vector<float> lengths;
  std::vector<std::pair<std::size_t, std::size_t>> starts{{0, 0}};
  std::vector<double> dwell(static_cast<std::size_t>(kUnobserved + 1) * levels);
  std::vector<double> changes(static_cast<std::size_t>(graph_.pair_count()) * levels);
  std::vector<int> pairs;
  const auto move_into_term = [&](int row, double& value) {
    if (value != 0) terms.push_back({row, static_cast<float>(std::exchange(value, 0))});
  };
  for (const int site : chosen) {
    const History& history = histories_.all()[site];
    for (const int shift : {0, 2, 4}) ++totals.root_nucleotides[history.root >> shift & 3];
    terms.push_back({StatisticRows::root(graph_.code().amino_acid(history.root)), 1});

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
      ++totals.nucleotide_changes[nucleotide_change(event.from, event.to)];
      const int pair = graph_.pair_between(event.from, event.to);
      if (pair == CodonGraph::kSynonymous) continue;
      pairs.push_back(pair);
      for (int level = 0; level < levels; ++level) by_level(changes, pair)[level] += weights[level];
    }

    for (const int pair : pairs) {
      for (int level = 0; level < levels; ++level)
        move_into_term(rows_.change(level, pair), by_level(changes, pair)[level]);
    }
    totals.nonsynonymous += sites_[site].nonsynonymous = static_cast<double>(pairs.size());
    pairs.clear();
    const std::size_t first_dwell = terms.size();
    for (; visited != 0; visited &= visited - 1) {
      const int codon = std::countr_zero(visited);
      for (int level = 0; level < levels; ++level) {
        totals.codon_lengths[codon] += by_level(dwell, codon)[level];
        move_into_term(rows_.dwell(level, codon), by_level(dwell, codon)[level]);
      }
    }
    for (const Term& term : std::span(terms).subspan(first_dwell)) lengths.push_back(term.value);
    starts.emplace_back(terms.size(), lengths.size());
  }

  piece = {std::move(terms), std::move(lengths), totals};
  for (std::size_t at = 0; at < chosen.size(); ++at) {
    sites_[chosen[at]].terms = {piece.terms.data() + starts[at].first, piece.terms.data() + starts[at + 1].first};
    sites_[chosen[at]].dwell = {piece.dwell.data() + starts[at].second, piece.dwell.data() + starts[at + 1].second};
  }
}

void SiteStatistics::set_omegas(std::span<const double> site_omega) {
  for (int site = 0; site < sites(); ++site) {
    const auto& [terms, dwell, changes] = sites_[site];
    for (std::size_t i = 0; i < dwell.size(); ++i)
      terms.last(dwell.size())[i].value = static_cast<float>(site_omega[site] * dwell[i]);
  }
}

std::vector<RateStatistic> SiteStatistics::for_omega(const FloatMatrix& table, std::span<const int> site_group) const {
  require_fresh();
  std::vector<RateStatistic> statistics(sites());
  for (int site = 0; site < sites(); ++site) {
    double exposure = 0;
    const auto& [terms, dwell, changes] = sites_[site];
    for (std::size_t i = 0; i < dwell.size(); ++i)
      exposure -= dwell[i] * table[terms.last(dwell.size())[i].row][site_group[site]];
    statistics[site] = {changes, std::max(0.0, exposure)};
  }
  return statistics;
}

void SiteStatistics::sum_by(std::span<const int> site_group, int groups, FloatMatrix& totals) const {
  require_fresh();
  totals.assign(rows_.count(), groups);
  const std::vector<int> order = order_by_key(site_group);
  const auto group_of = [&](int site) { return site_group[site]; };
  parallel_ranges(groups, kProfileGrain, [&](int begin, int end) {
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
