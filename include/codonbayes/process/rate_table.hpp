#pragma once

#include <array>

#include "codonbayes/process/codon_graph.hpp"

namespace codonbayes {

/// One value for each codon; 0 at stops.
template <typename T>
struct alignas(64) CodonVector : std::array<T, kCodons> {};

/// A sparse rate matrix.
struct RateTable {
  std::array<CodonVector<double>, kMoves> move;  ///< From each codon to its neighbour by that move.
  CodonVector<double> exit;                      ///< The sum over the moves.
};

}  // namespace codonbayes
