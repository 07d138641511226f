#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "codonbayes/data/genetic_code.hpp"

namespace codonbayes {

inline constexpr int kMoves = 9;
/// `codon ^ kMoveMasks[move]` is one of the codon's nine neighbours.
inline constexpr std::array<int, kMoves> kMoveMasks{1, 2, 3, 4, 8, 12, 16, 32, 48};
/// A bound on the directed amino-acid pairs of any code, and a multiple of every vector width.
inline constexpr int kMaxPairs = 192;

/// The directed change of one nucleotide between neighbouring codons, as 4 * from + to.
constexpr int nucleotide_change(int from, int to) {
  const int difference = from ^ to;
  const int shift = (difference >= 4 ? 2 : 0) + (difference >= 16 ? 2 : 0);
  return 4 * (from >> shift & 3) + (to >> shift & 3);
}

/// Which sense codons are one mutation apart, and which amino acids that connects.
class CodonGraph {
 public:
  static constexpr int kSynonymous = -1;

  struct Pair {
    int from;
    int to;
  };
  struct Edge {
    std::uint8_t codon;
    std::uint8_t move;
    std::uint8_t nucleotides;  ///< As `nucleotide_change` gives them.
    std::int16_t pair;         ///< Or `kSynonymous`.
  };

  explicit CodonGraph(const GeneticCode& code);

  [[nodiscard]] const GeneticCode& code() const { return code_; }
  /// Directed pairs of amino acids; `pair ^ 1` is the reverse of `pair`.
  [[nodiscard]] std::span<const Pair> pairs() const { return pairs_; }
  [[nodiscard]] int pair_count() const { return static_cast<int>(pairs_.size()); }
  [[nodiscard]] std::span<const int> pairs_from(int amino_acid) const { return pairs_from_[amino_acid]; }
  /// The pair of two neighbouring sense codons, or `kSynonymous`.
  [[nodiscard]] int pair_between(int from, int to) const {
    return pair_index_[code_.amino_acid(from)][code_.amino_acid(to)];
  }
  [[nodiscard]] std::span<const Edge> synonymous_edges() const { return synonymous_; }
  /// In the order of their codons.
  [[nodiscard]] std::span<const Edge> nonsynonymous_edges() const { return nonsynonymous_; }

 private:
  GeneticCode code_;
  std::vector<Pair> pairs_;
  std::array<std::vector<int>, kAminoAcids> pairs_from_;
  std::array<std::array<std::int16_t, kAminoAcids>, kAminoAcids> pair_index_{};
  std::vector<Edge> synonymous_;
  std::vector<Edge> nonsynonymous_;
};

}  // namespace codonbayes
