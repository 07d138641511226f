#pragma once

#include <cstddef>
#include <vector>

#include "codonbayes/numeric/float_matrix.hpp"

// Products of small matrices, on the vectors that the processor has. A bare pointer is to rows that are aligned and
// padded like a DoubleMatrix's.

namespace codonbayes {

/// The first factor of a product, which may be read across or down.
struct Strided {
  const double* values;
  int rows;
  int columns;
  std::ptrdiff_t row_step;
  std::ptrdiff_t column_step = 1;

  [[nodiscard]] Strided transposed() const { return {values, columns, rows, column_step, row_step}; }
};

inline Strided across(const DoubleMatrix& matrix) {
  return {matrix[0], matrix.rows(), matrix.columns(), matrix.stride()};
}

/// product = first * second, which both have rows of `stride` values.
void multiply(Strided first, const double* second, std::ptrdiff_t stride, double* product);
void multiply(const DoubleMatrix& first, const DoubleMatrix& second, DoubleMatrix& product);
void add_product(Strided first, const double* second, std::ptrdiff_t stride, double* sums);

/// Adds the inner product of row i of `first` and row j of `second` to `sums[i * sums_stride + j]`. All rows have
/// `stride` values, and their padding counts.
void add_inner_products(const double* first, int first_rows, const double* second, int second_rows,
                        std::ptrdiff_t stride, double* sums, std::ptrdiff_t sums_stride);

/// The entries of a matrix that are not 0, by rows.
struct SparseRows {
  std::vector<int> starts{0};
  std::vector<int> columns;
  std::vector<double> values;

  [[nodiscard]] int rows() const { return static_cast<int>(starts.size()) - 1; }
};

/// result = first * second + plus - minus. Either of those may be null, and `plus` the result itself.
void sparse_product(const SparseRows& first, const double* second, std::ptrdiff_t stride, const double* plus,
                    const double* minus, double* result);

/// For each entry (i, j) of the pattern, adds the inner product of row i of `first` and row j of `second`.
void add_inner_products(const SparseRows& pattern, const double* first, const double* second, std::ptrdiff_t stride,
                        double* sums);

}  // namespace codonbayes
