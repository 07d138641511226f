#pragma once

#include <array>
#include <vector>

#include "codon_pairs.hpp"
#include "codonbayes/process/codon_graph.hpp"
#include "nucleotide_distances.hpp"

namespace codonbayes {

using BasePairs = std::array<std::array<double, kNucleotides>, kNucleotides>;

/// What the counting methods need of a pair of codons. Summed over sites, it is what they need of a pair of sequences.
struct PairTally {
  // Each difference counts by what it does on the shortest paths between the codons that avoid stops.
  SiteDifferences synonymous;
  SiteDifferences nonsynonymous;
  /// Synonymous differences that NG86 alone grants to codons with no such path.
  double granted = 0;
  /// Sites of degeneracy 0, 2 and 4. Each codon of the two gives half of its own.
  std::array<SiteDifferences, 3> by_degeneracy;
  SiteDifferences fourfold;  ///< Third positions that are fourfold, in codons that share their first two bases.
  /// The pairs of bases, in either order, at the sites that are nondegenerate in both codons, and at those that are
  /// fourfold in two codons of one amino acid.
  std::array<BasePairs, 2> for_kappa{};
};

/// The methods that count sites and differences, and correct for multiple hits by a formula. They leave `omega` and
/// `codons` to the caller, and the status too unless only they can know it.
class PairCounting {
 public:
  explicit PairCounting(const CodonGraph& graph);

  [[nodiscard]] PairTally tally(const CodonPairs& pairs) const;

  /// Nei and Gojobori (1986).
  [[nodiscard]] static PairEstimate ng86(const PairTally& tally, double codons);
  /// Li, Wu and Luo (1985), with a third of each twofold site synonymous or, if `modified`, the share of transitions at
  /// fourfold sites (Yang 2006).
  [[nodiscard]] static PairEstimate lwl85(const PairTally& tally, bool modified);
  /// Li (1993), and Pamilo and Bianchi (1993).
  [[nodiscard]] static PairEstimate lpb93(const PairTally& tally);
  [[nodiscard]] static PairEstimate fourfold(const PairTally& tally);

  /// The pair's contribution to the kappa of `yn00`.
  [[nodiscard]] static double yn00_kappa(const PairTally& tally);
  /// Yang and Nielsen (2000), with equal weights for the paths.
  [[nodiscard]] PairEstimate yn00(const CodonPairs& pairs, const PairTally& tally, double kappa) const;

 private:
  const CodonGraph& graph_;
  std::vector<PairTally> of_codons_;
};

}  // namespace codonbayes
