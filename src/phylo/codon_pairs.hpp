#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "codonbayes/data/alignment.hpp"
#include "codonbayes/phylo/pairwise.hpp"
#include "codonbayes/process/neutral_rates.hpp"

namespace codonbayes {

/// How often each codon of one sequence faces each codon of another. Gaps and ambiguous codons are left out.
struct CodonPairs {
  struct Cell {
    int first;
    int second;
    double count;
  };

  CodonPairs(const Alignment& alignment, std::size_t first, std::size_t second);

  /// Of the two sequences together.
  [[nodiscard]] CodonVector<double> frequencies(PairFrequencies kind, const GeneticCode& code) const;

  std::vector<Cell> cells;
  std::array<std::array<double, kCodons>, 2> usage{};  ///< By sequence and codon.
  double codons = 0;
};

}  // namespace codonbayes
