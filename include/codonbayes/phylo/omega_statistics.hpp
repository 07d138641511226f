#pragma once

#include <array>
#include <span>
#include <vector>

#include "codonbayes/numeric/float_matrix.hpp"
#include "codonbayes/phylo/branch_statistics.hpp"
#include "codonbayes/phylo/histories.hpp"
#include "codonbayes/process/neutral_rates.hpp"

// What the histories say about each group of parameters of a model of omega, given the other groups. These are values:
// make one for an update, and drop it afterwards.

namespace codonbayes {

/// A model of omega at its current values, with a class and a history for every site.
struct ClassedHistories {
  const Histories& histories;
  const GeneticCode& code;
  const NeutralRates& rates;
  const ClassTable& classes;
  std::span<const int> site_class;
  std::span<const int> branch_class;  ///< By node.
  std::span<const double> times;      ///< By node, on the scale of `rates`.
};

/// For the neutral rates.
class CodonTotals {
 public:
  explicit CodonTotals(const ClassedHistories& given);
  [[nodiscard]] double log_likelihood(const NeutralRates& rates) const;

 private:
  using ByCodon = std::array<double, kCodons + 1>;  // The last is for `kUnobserved`, and is never read.

  ByCodon roots_{};
  std::array<ByCodon, kMoves> moves_{};
  // The time in each codon, weighted by alpha and by omega.
  ByCodon synonymous_time_{};
  ByCodon nonsynonymous_time_{};
};

/// For a branch's time, of which these are the two parts.
struct BranchTotals {
  RateStatistic synonymous;
  RateStatistic nonsynonymous;
};

/// By node.
[[nodiscard]] std::vector<BranchTotals> branch_totals(const ClassedHistories& given);

/// For a table of classes, with the sites' classes summed out.
class SiteTotals {
 public:
  /// Unless `omega_varies`, the classes differ in alpha alone, and their omegas are not read.
  SiteTotals(const ClassedHistories& given, bool omega_varies);

  /// Up to a constant, with all times multiplied by exp(log_stretch).
  double log_likelihood(const ClassTable& classes, double log_stretch);
  /// A row for each class, in proportion to its probability at each site under the last `log_likelihood`.
  [[nodiscard]] const DoubleMatrix& class_odds() const { return odds_; }

 private:
  /// A column for each site. Its events and its exposure are two rows: first the synonymous ones, then the others on
  /// each class of branches.
  DoubleMatrix totals_;
  double events_ = 0;
  DoubleMatrix coefficients_;
  DoubleMatrix odds_;
};

}  // namespace codonbayes
