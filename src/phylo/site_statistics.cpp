#include "codonbayes/phylo/site_statistics.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>

namespace codonbayes {

SiteStatistics::SiteStatistics(const Histories& histories, const CodonGraph& graph, std::span<const double> lengths)
    : histories_(histories),
      revision_(histories.revision()),
      lengths_(lengths),
      lengths_used_(lengths.begin(), lengths.end()),
      rows_(graph, 1),
      start_{0} {
  const SiteTrees& trees = histories.trees();
  std::vector<double> length_below(trees.nodes());
  for (int node = trees.nodes() - 1; node > 0; --node)
    length_below[trees.parent(node)] += length_below[node] + lengths[node];

  std::array<double, kCodons + 1> dwell{};
  std::array<int, kMaxPairs + 1> changes_and_synonymous{};
  int* const changes = changes_and_synonymous.data() - CodonGraph::kSynonymous;
  std::vector<int> pairs;
  for (const History& history : histories.all()) {
    for (const int shift : {0, 2, 4}) ++root_nucleotides_[history.root >> shift & 3];
    terms_.push_back({StatisticRows::root(graph.code().amino_acid(history.root)), 1});

    // An event hands all the length below it from one codon to another, so branches without events cost nothing.
    CodonSet visited = CodonSet{1} << history.root;
    dwell[history.root] = length_below[0];
    for (const Event& event : history.events) {
      const double length = (1.0 - event.position) * lengths[event.branch] + length_below[event.branch];
      dwell[event.from] -= length;
      dwell[event.to] += length;
      if (!event.is_substitution()) continue;
      visited |= CodonSet{1} << event.to;
      ++nucleotide_changes_[nucleotide_change(event.from, event.to)];
      const int pair = graph.pair_between(event.from, event.to);
      if (pair != CodonGraph::kSynonymous && changes[pair]++ == 0) pairs.push_back(pair);
    }

    for (const int pair : pairs) {
      terms_.push_back({rows_.change(0, pair), static_cast<float>(changes[pair])});
      changes[pair] = 0;
    }
    pairs.clear();
    for (; visited != 0; visited &= visited - 1) {
      const int codon = std::countr_zero(visited);
      terms_.push_back({rows_.dwell(0, codon), static_cast<float>(dwell[codon])});
      dwell[codon] = 0;
    }
    start_.push_back(terms_.size());
  }
}

void SiteStatistics::sum_by(std::span<const int> site_group, int groups, FloatMatrix& totals) const {
  require_fresh();
  totals.assign(rows_.count(), groups);
  for (int site = 0; site < sites(); ++site) {
    for (const auto [row, value] : of(site)) totals[row][site_group[site]] += value;
  }
}

void SiteStatistics::require_fresh() const {
  if (revision_ != histories_.revision() || !std::ranges::equal(lengths_, lengths_used_)) {
    throw std::logic_error("site statistics were used after the histories or the branch lengths moved");
  }
}

}  // namespace codonbayes
