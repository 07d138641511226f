#pragma once

#include <array>
#include <span>

#include "codonbayes/process/rate_table.hpp"

namespace codonbayes {

/// R = I + Q / rate, where Q is a rate table with each row slowed down as far as needed to leave at `rate` or less.
template <typename T>
struct JumpTable {
  CodonVector<T> stay;
  std::array<CodonVector<T>, kMoves> move;
};

/// What the data below a branch say of the codon at its top: `scale` times the weighted sum of some vectors.
template <typename T>
struct Series {
  const CodonVector<T>* powers;
  const T* weights;
  int terms;
  T scale;
};

// These are the vector kernels, for float and double.

template <typename T>
void make_jump_table(const RateTable& rates, double rate, JumpTable<T>& table);

/// Sets `powers[n]` to R^(n + 1) times `start`.
template <typename T>
void apply_jumps(const JumpTable<T>& table, const CodonVector<T>& start, std::span<CodonVector<T>> powers);

/// Sets `product`, which may be among the inputs, to the elementwise product of one or more series. Returns its sum.
template <typename T>
T multiply_series(std::span<const Series<T>* const> factors, CodonVector<T>& product);

template <typename T>
T sum_series(const Series<T>& series, CodonVector<T>& sum) {
  return multiply_series<T>(std::array{&series}, sum);
}

template <typename T>
T multiply_series(const Series<T>& first, const Series<T>& second, CodonVector<T>& product) {
  return multiply_series<T>(std::array{&first, &second}, product);
}

/// The weights of staying in `codon` and of each of its moves, at a jump that leads to the partial likelihoods `after`.
template <typename T>
std::array<T, 1 + kMoves> jump_weights(const JumpTable<T>& table, int codon, const CodonVector<T>& after) {
  std::array<T, 1 + kMoves> weights;
  weights[0] = table.stay[codon] * after[codon];
  for (int move = 0; move < kMoves; ++move)
    weights[1 + move] = table.move[move][codon] * after[codon ^ kMoveMasks[move]];
  return weights;
}

/// The codon for a position in `jump_weights`.
inline int codon_after_jump(int codon, int choice) {
  static constexpr std::array<int, 1 + kMoves> kMasks = [] {
    std::array<int, 1 + kMoves> masks{};
    for (int move = 0; move < kMoves; ++move) masks[1 + move] = kMoveMasks[move];
    return masks;
  }();
  return codon ^ kMasks[choice];
}

}  // namespace codonbayes
