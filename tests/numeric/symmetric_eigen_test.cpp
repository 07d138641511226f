#include "codonbayes/numeric/symmetric_eigen.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "support/every_target.hpp"

namespace codonbayes {
namespace {

/// The vectors must be orthonormal, and rebuild the matrix from its lower triangle.
void expect_decomposed(int size, double scale, const std::function<double(int, int)>& entry) {
  DoubleMatrix matrix(size, size);
  for (int row = 0; row < size; ++row) {
    for (int column = 0; column <= row; ++column) matrix[row][column] = scale * entry(row, column);
  }
  const auto [values, vectors] = symmetric_eigen(matrix);
  EXPECT_TRUE(std::ranges::is_sorted(values));
  for (int row = 0; row < size; ++row) {
    for (int column = 0; column <= row; ++column) {
      double rebuilt = 0;
      double overlap = 0;
      for (int at = 0; at < size; ++at) {
        rebuilt += vectors[at][row] * values[at] * vectors[at][column];
        overlap += vectors[row][at] * vectors[column][at];
      }
      ASSERT_NEAR(rebuilt, matrix[row][column], 1e-13 * scale) << size << ": " << row << ", " << column;
      ASSERT_NEAR(overlap, row == column ? 1 : 0, 1e-13) << size << ": " << row << ", " << column;
    }
  }
}

TEST(SymmetricEigen, RebuildsAwkwardMatricesAtAnyScale) {
  const auto scattered = [](int row, int column) { return std::sin(1 + row * row + 7.3 * column); };
  on_every_target([&] {
    for (const int size : {1, 2, 3, 4, 20, 61, 64}) {
      for (const double scale : {1.0, 1e-200, 1e200, 0.0}) expect_decomposed(size, scale, scattered);
      expect_decomposed(size, 1, [&](int row, int column) { return (row == column ? -1 : 0) + 1.0 / size; });
      expect_decomposed(size, 1,
                        [&](int row, int column) { return row % 5 == column % 5 ? scattered(row, column) : 0; });
      expect_decomposed(size, 1, [](int row, int column) { return row == column + 1 ? 1 : 0; });
      expect_decomposed(size, 1, [](int row, int column) { return std::pow(1e-3, row + column); });
      expect_decomposed(size, 1, [&](int row, int column) { return std::pow(1e-3, 2 * size - 2 - row - column); });
    }
  });
}

}  // namespace
}  // namespace codonbayes
