#pragma once

#include <vector>

#include "codonbayes/numeric/float_matrix.hpp"
#include "codonbayes/process/selection.hpp"

namespace codonbayes {

/// The strengths at which selection is tabulated: a single one where it does not vary along the tree.
struct StrengthLevels {
  std::vector<Strength> strengths = {Strength{}};
  double root_size = 1;

  [[nodiscard]] int count() const { return static_cast<int>(strengths.size()); }
};

/// As a function of its profile, a history's log density is a sum of statistics times table entries. These are the rows
/// that statistics and tables share.
class StatisticRows {
 public:
  StatisticRows(const CodonGraph& graph, int levels) : pairs_(graph.pair_count()), levels_(levels) {}

  /// 1 for the amino acid at the root; against the log of its equilibrium probability, less its codon's weight.
  [[nodiscard]] static int root(int amino_acid) { return amino_acid; }
  /// The number of substitutions; against the log of their fixation factor, omega included.
  [[nodiscard]] int change(int level, int pair) const { return kAminoAcids + level * (pairs_ + kCodons) + pair; }
  /// The length spent in a codon; against minus its non-synonymous exit rate.
  [[nodiscard]] int dwell(int level, int codon) const { return change(level, pairs_) + codon; }
  [[nodiscard]] int count() const { return change(levels_, 0); }
  [[nodiscard]] int levels() const { return levels_; }

 private:
  int pairs_;
  int levels_;
};

/// How many profiles make a piece of work: a cache line of each row, so that no two threads write to one.
inline constexpr int kProfileGrain = FloatMatrix::kPadding;

/// Fills the rows of `StatisticRows`, with a column for each profile. `log_fitness` has a row for each amino acid.
void tabulate_fitness(const CodonMutation& mutation, const StrengthLevels& levels, const FloatMatrix& log_fitness,
                      FloatMatrix& table);

/// For each change of a nucleotide, what multiplies its mutation rate in the integral of the exit rates. `totals` holds
/// the statistics of the sites of each column of `table`, and `codon_lengths` the length that all spend in each codon.
[[nodiscard]] NucleotideMatrix nucleotide_exposures(const CodonGraph& graph, const StatisticRows& rows,
                                                    const FloatMatrix& totals, const FloatMatrix& table,
                                                    const std::array<double, kCodons>& codon_lengths);

}  // namespace codonbayes
