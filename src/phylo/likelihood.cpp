#include "codonbayes/phylo/likelihood.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "pruning.hpp"
#include "site_groups.hpp"

namespace codonbayes {
namespace {

struct Method {
  Truncation truncation;
  /// A codon may leave more slowly than it should if, wherever it can be, its odds against another are below this.
  double negligible;
  bool tries_single_precision;
};

// On a short branch the likeliest path between two codons can take seven jumps, to get round stops and unfit codons.
constexpr Method kFull{{.tail = 1e-11, .least = 9, .spare = 0}, 0, false};
constexpr Method kQuick{{.tail = 1e-7, .least = 7, .spare = 0}, 1e-8, true};

double uniformization_rate(const SiteTrees& trees, std::span<const int> sites, const GroupProcess& process,
                           double negligible) {
  std::vector<std::uint8_t> at_tips(trees.symbol_count());
  for (const int site : sites) {
    for (const Symbol symbol : trees.symbols(site)) {
      if (symbol != SiteTrees::kInner) at_tips[symbol] = 1;
    }
  }
  at_tips[kMissing] = 1;  // It stands for all codons, as any node may have.

  const CodonVector<double> exits = highest_exits(process);
  const double least_share = std::pow(negligible, 1 / std::min(1.0, process.least_relative_size));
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
  return rate;
}

}  // namespace

std::vector<double> site_log_likelihoods(const SiteTrees& trees, const SiteProcesses& processes, Precision precision) {
  const Method& method = precision == Precision::kFull ? kFull : kQuick;
  std::vector<double> log_likelihoods(trees.sites());
  JumpCountLadder ladder(trees.lengths_with_data(processes.lengths), method.truncation);
  for_each_batch(processes, [&](std::span<const int> sites, const GroupProcess& process) {
    const int rung = rung_above(uniformization_rate(trees, sites, process, method.negligible));
    thread_local Pruners pruners;
    pruners.reset({trees, processes.branch_class, process, rate_of_rung(rung), ladder.at(rung), /*keep_powers=*/false});
    for (const int site : sites) {
      std::optional<double> found;
      if (method.tries_single_precision) found = pruners.single().prune(site, false);
      if (!found) found = pruners.wide().prune(site, false);
      log_likelihoods[site] = found.value_or(-std::numeric_limits<double>::infinity());
    }
  });
  return log_likelihoods;
}

}  // namespace codonbayes
