#pragma once

#include <array>

#include "codonbayes/process/codon_graph.hpp"
#include "codonbayes/process/rate_table.hpp"

namespace codonbayes {

/// One value for each directed change of a nucleotide, at 4 * from + to.
using NucleotideMatrix = std::array<double, 16>;
using AminoAcidVector = std::array<double, kAminoAcids>;

struct Gtr {
  /// The pair of nucleotides of each exchangeability: AC, AG, AT, CG, CT, GT.
  static constexpr std::array<std::array<int, 2>, 6> kPairs{{{0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 3}, {2, 3}}};

  std::array<double, kNucleotides> frequencies;
  std::array<double, kPairs.size()> exchangeabilities;

  /// Scaled to one mutation per nucleotide per unit of length at equilibrium; the diagonal is 0.
  [[nodiscard]] NucleotideMatrix rates() const;
  [[nodiscard]] double codon_weight(int codon) const {
    return frequencies[codon >> 4] * frequencies[codon >> 2 & 3] * frequencies[codon & 3];
  }
  /// The sum of the codon weights of each amino acid.
  [[nodiscard]] AminoAcidVector amino_acid_weights(const GeneticCode& code) const;
};

/// Mutation between sense codons, before any selection.
struct CodonMutation {
  CodonMutation(const CodonGraph& codon_graph, const Gtr& gtr);

  /// At the equilibrium of mutation alone.
  [[nodiscard]] double mean_exit(double omega = 1) const {
    return mean_synonymous_exit + omega * mean_nonsynonymous_exit;
  }

  const CodonGraph* graph;
  NucleotideMatrix nucleotide_rates;
  AminoAcidVector amino_acid_weights;
  double mean_synonymous_exit = 0;
  double mean_nonsynonymous_exit = 0;
  CodonVector<double> codon_weights{};
  RateTable synonymous{};
  /// For each directed pair of amino acids, the sum of codon weight times rate.
  std::array<double, kMaxPairs> pair_flow{};
};

}  // namespace codonbayes
