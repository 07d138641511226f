#pragma once

#include <span>
#include <vector>

#include "codonbayes/numeric/float_matrix.hpp"
#include "codonbayes/phylo/histories.hpp"
#include "codonbayes/process/fitness_tables.hpp"

namespace codonbayes {

/// All that the histories say about a factor x on some rates, such as a branch's length: their density is x^events *
/// exp(log_factors - x * exposure).
struct RateStatistic {
  double events = 0;
  double exposure = 0;
  double log_factors = 0;  ///< Of the fixation factors of the events.
};

/// The sites' rates at some levels of strength. Site i has column `site_group[i]` of the table from `tabulate_fitness`.
struct SiteRates {
  const CodonMutation& mutation;
  const FloatMatrix& table;
  int levels;
  std::span<const int> site_group;
  std::span<const double> site_omega;

  [[nodiscard]] StatisticRows rows() const { return {*mutation.graph, levels}; }
  [[nodiscard]] double exit(int site, int codon, int level) const {
    if (codon == kUnobserved) return 0;
    return mutation.synonymous.exit[codon] - site_omega[site] * table[rows().dwell(level, codon)][site_group[site]];
  }
};

/// For each node, one for each level: what the branch would have at that strength.
[[nodiscard]] std::vector<RateStatistic> branch_statistics(const Histories& histories, const SiteRates& rates);

}  // namespace codonbayes
