#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <span>

#include "codonbayes/data/genetic_code.hpp"

// In a large polytomy, a state that the first children all but rule out can win among the later ones. One scale for a
// whole row would have lost it by then.

namespace codonbayes {

/// An elementwise product of rows, with an exponent for each state. It drops a sign that rounding has left.
class WideProduct {
 public:
  explicit WideProduct(int states) : states_(states) { mantissas_.fill(1); }

  template <typename Real>
  void multiply(const Real* row) {
    constexpr std::uint64_t kFraction = (std::uint64_t{1} << kFractionBits) - 1;
    for (int state = 0; state < states_; ++state) {
      const double product = std::abs(mantissas_[state] * row[state]);
      const auto bits = std::bit_cast<std::uint64_t>(product);
      const auto biased = static_cast<int>(bits >> kFractionBits);
      exponents_[state] += biased == 0 ? kOfZero - exponents_[state] : biased - kBias;
      mantissas_[state] = std::bit_cast<double>((bits & kFraction) | std::uint64_t{kBias} << kFractionBits) +
                          0 * product;  // What is not finite must stay so.
    }
  }

  /// Writes the product over 2^exponent, with the largest value from 1 to 2, and returns that exponent.
  template <typename Real>
  int write(Real* row) const {
    const int largest = std::max(kOfZero / 2, *std::max_element(exponents_.begin(), exponents_.begin() + states_));
    for (int state = 0; state < states_; ++state) {
      const auto biased = static_cast<std::uint64_t>(std::max(0, exponents_[state] - largest + kBias));
      row[state] = static_cast<Real>(mantissas_[state] * std::bit_cast<double>(biased << kFractionBits));
    }
    return largest;
  }

 private:
  static constexpr int kFractionBits = 52;
  static constexpr int kBias = 1023;
  static constexpr int kOfZero = -(1 << 30);

  int states_;
  std::array<double, kCodons> mantissas_;
  std::array<int, kCodons> exponents_{};
};

/// Whether a node has more than three children. `ends` are those of the subtrees.
[[nodiscard]] inline bool is_large_polytomy(std::span<const int> ends, int node) {
  int children = 0;
  for (int child = node + 1; child < ends[node] && children <= 3; child = ends[child]) ++children;
  return children > 3;
}

/// Writes the product of the rows `top_of(child)` as `WideProduct::write` does.
template <typename Real, typename TopOf>
int join_children_of(std::span<const int> ends, int node, int states, const TopOf& top_of, Real* foot) {
  WideProduct product(states);
  for (int child = node + 1; child < ends[node]; child = ends[child]) product.multiply(top_of(child));
  return product.write(foot);
}

}  // namespace codonbayes
