#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "codonbayes/numeric/float_matrix.hpp"
#include "codonbayes/phylo/branch_effects.hpp"
#include "codonbayes/phylo/branch_statistics.hpp"
#include "codonbayes/phylo/histories.hpp"
#include "codonbayes/process/fitness_tables.hpp"

namespace codonbayes {

/// All that the histories say about the profiles and about mutation, on given branches. Reading it after the
/// histories or the branches have moved throws.
class SiteStatistics {
 public:
  struct Term {
    int row;  ///< Of `StatisticRows`.
    float value;
  };

  SiteStatistics(const Histories& histories, const CodonGraph& graph, std::span<const double> lengths,
                 const BranchEffects& effects, double tolerance = BranchEffects::kTolerance);

  /// The same on far fewer levels, which is good enough for proposals; null where there are few already.
  [[nodiscard]] const SiteStatistics* rough() const;

  /// Each branch's counts and lengths are shared among these, by the weights that interpolate to its own strength.
  [[nodiscard]] const StrengthLevels& levels() const { return levels_; }

  [[nodiscard]] const StatisticRows& rows() const { return rows_; }
  [[nodiscard]] int sites() const { return static_cast<int>(sites_.size()); }
  [[nodiscard]] std::span<const Term> of(int site) const { return sites_[site].terms; }
  /// The sites by the amino acid at their root. Neighbours in this order have terms in mostly the same rows.
  [[nodiscard]] std::span<const int> like_sites_together() const { return order_; }
  /// Sums the sites of each group into a column.
  void sum_by(std::span<const int> site_group, int groups, FloatMatrix& totals) const;

  /// Multiplies each site's exposure to non-synonymous substitutions by its omega, in place of the last ones or of 1.
  void set_omegas(std::span<const double> site_omega);
  /// A site's last terms are its lengths in codons times its omega. These are the lengths alone.
  [[nodiscard]] std::span<const float> dwell_of(int site) const { return sites_[site].dwell; }
  [[nodiscard]] double nonsynonymous_of(int site) const { return sites_[site].nonsynonymous; }
  /// At all sites.
  [[nodiscard]] double nonsynonymous() const { return totals_.nonsynonymous; }
  /// What each site's history says of its omega, if it has column `site_group[i]` of the table.
  [[nodiscard]] std::vector<RateStatistic> for_omega(const FloatMatrix& table, std::span<const int> site_group) const;

  /// The length spent in each codon by all sites.
  [[nodiscard]] const std::array<double, kCodons>& codon_lengths() const { return totals_.codon_lengths; }
  [[nodiscard]] const NucleotideMatrix& nucleotide_changes() const { return totals_.nucleotide_changes; }
  [[nodiscard]] const std::array<double, kNucleotides>& root_nucleotides() const { return totals_.root_nucleotides; }

  void require_fresh() const;

 private:
  struct Site {
    std::span<Term> terms;
    std::span<const float> dwell;
    double nonsynonymous = 0;
  };
  struct Totals {
    std::array<double, kCodons> codon_lengths{};
    NucleotideMatrix nucleotide_changes{};
    std::array<double, kNucleotides> root_nucleotides{};
    double nonsynonymous = 0;

    void add(const Totals& more);
  };
  /// What one thread makes of some sites.
  struct Piece {
    std::vector<Term> terms;
    std::vector<float> dwell;
    Totals totals;
  };

  /// By node, and then by level.
  [[nodiscard]] std::vector<double> lengths_below() const;
  void reduce(std::span<const int> chosen, std::span<const double> length_below, Piece& piece);

  const Histories& histories_;
  const CodonGraph& graph_;
  std::uint64_t revision_;
  std::span<const double> lengths_;
  std::vector<double> lengths_used_;
  const BranchEffects& effects_;
  BranchEffects effects_used_;

  BranchLevels branch_levels_;
  StrengthLevels levels_;
  StatisticRows rows_;
  std::vector<int> order_;
  std::vector<Piece> pieces_;  ///< In that order, in which the allocation reads them.
  std::vector<Site> sites_;
  Totals totals_;
  mutable std::unique_ptr<SiteStatistics> rough_;  ///< Made when first asked for, with every omega at 1.
};

}  // namespace codonbayes
