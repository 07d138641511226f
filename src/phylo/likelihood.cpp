#include "codonbayes/phylo/likelihood.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "likelihood_method.hpp"
#include "site_groups.hpp"

namespace codonbayes {

int uniformization_rung(const SiteTrees& trees, std::span<const int> sites, const GroupProcess& process,
                        std::span<const double> lengths, const LikelihoodMethod& method) {
  std::vector<std::uint8_t> at_tips(trees.symbol_count());
  for (const int site : sites) {
    for (const Symbol symbol : trees.symbols(site)) {
      if (symbol != SiteTrees::kInner) at_tips[symbol] = 1;
    }
  }
  at_tips[kMissing] = 1;  // It stands for all codons, as any node may have.

  const CodonVector<double> exits = highest_exits(process);
  const double least_share = std::pow(method.negligible, 1 / std::min(1.0, process.least_relative_size));
  double rate = process.neutral_exit;
  for (int symbol = 0; symbol < trees.symbol_count(); ++symbol) {
    const CodonSet codons = at_tips[symbol] != 0 ? trees.codons(static_cast<Symbol>(symbol)) : 0;
    double likeliest = 0;
    for (CodonSet set = codons; set != 0; set &= set - 1)
      likeliest = std::max(likeliest, process.root[std::countr_zero(set)]);
    for (CodonSet set = codons; set != 0; set &= set - 1) {
      const int codon = std::countr_zero(set);
      if (process.root[codon] >= least_share * likeliest) rate = std::max(rate, exits[codon]);
    }
  }
  // On a long enough tree, the limit on jumps would slow ordinary codons too.
  constexpr double kLeastLimitOverNeutral = 100;
  const double limit =
      std::max(method.most_jumps / std::ranges::max(lengths), kLeastLimitOverNeutral * process.neutral_exit);
  return rung_above(std::min(rate, limit));
}

std::vector<double> log_likelihoods_at(const SiteTrees& trees, const SiteProcesses& processes,
                                       const std::function<int(int)>& site_at, const LikelihoodMethod& method) {
  std::vector<double> log_likelihoods(processes.site_group.size());
  JumpCountLadder ladder(trees.lengths_with_data(processes.lengths), method.truncation);
  const auto prune_batch = [&](std::span<const int> places, const GroupProcess& process) {
    std::vector<int> sites(places.size());
    std::ranges::transform(places, sites.begin(), site_at);
    const int rung = uniformization_rung(trees, sites, process, processes.lengths, method);
    thread_local Pruners pruners;
    pruners.reset({trees, processes.branch_class, process, rate_of_rung(rung), ladder.at(rung), /*keep_powers=*/false});
    // Each term adds its rounding error.
    constexpr int kMostSingleTerms = 4096;
    const bool tries_single = method.tries_single_precision && ladder.at(rung).most_terms() <= kMostSingleTerms;
    for (std::size_t at = 0; at < sites.size(); ++at) {
      std::optional<double> found;
      if (tries_single) found = pruners.single().prune(sites[at], false);
      if (!found) found = pruners.wide().prune(sites[at], false);
      log_likelihoods[places[at]] = found.value_or(-std::numeric_limits<double>::infinity());
    }
  };
  std::vector<int> ranks(log_likelihoods.size());
  for (int place = 0; place < std::ssize(ranks); ++place) ranks[place] = trees.ranks_by_likeness()[site_at(place)];
  for_each_batch(processes, prune_batch, ranks);
  return log_likelihoods;
}

std::vector<double> site_log_likelihoods(const SiteTrees& trees, const SiteProcesses& processes, Precision precision) {
  return log_likelihoods_at(trees, processes, std::identity(),
                            precision == Precision::kFull ? kFullLikelihood : kQuickLikelihood);
}

}  // namespace codonbayes
