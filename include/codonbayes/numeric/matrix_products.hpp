#pragma once

#include <cstddef>
#include <vector>

#include "codonbayes/numeric/float_matrix.hpp"

namespace codonbayes {

/// The first factor of a product, which may be read across or down.
template <typename Real>
struct Strided {
  const Real* values;
  int rows;
  int columns;
  std::ptrdiff_t row_step;
  std::ptrdiff_t column_step = 1;

  [[nodiscard]] Strided transposed() const { return {values, columns, rows, column_step, row_step}; }
};

template <typename Real>
Strided<Real> across(const PaddedMatrix<Real>& matrix) {
  return {matrix[0], matrix.rows(), matrix.columns(), matrix.stride()};
}

/// The entries of a matrix that are not 0, by rows.
struct SparseRows {
  std::vector<int> starts{0};
  std::vector<int> columns;
  std::vector<double> values;

  [[nodiscard]] int rows() const { return static_cast<int>(starts.size()) - 1; }
};

/// Products of small matrices. A bare pointer is to rows of `stride` values, aligned and padded like a PaddedMatrix's.
template <typename Real>
class Products {
 public:
  virtual ~Products() = default;

  virtual void multiply(Strided<Real> first, const Real* second, std::ptrdiff_t stride, Real* product) const = 0;
  virtual void add_product(Strided<Real> first, const Real* second, std::ptrdiff_t stride, Real* sums) const = 0;
  /// Adds the inner product of row i of `first` and row j of `second` to `sums[i * sums_stride + j]`. Padding counts.
  virtual void add_inner_products(const Real* first, int first_rows, const Real* second, int second_rows,
                                  std::ptrdiff_t stride, Real* sums, std::ptrdiff_t sums_stride) const = 0;

  /// result = first * second + plus - minus. Either of those may be null, and `plus` the result itself.
  virtual void sparse_product(const SparseRows& first, const Real* second, std::ptrdiff_t stride, const Real* plus,
                              const Real* minus, Real* result) const = 0;
  /// For each entry (i, j) of the pattern, adds the inner product of row i of `first` and row j of `second`.
  virtual void add_sparse_inner_products(const SparseRows& pattern, const Real* first, const Real* second,
                                         std::ptrdiff_t stride, double* sums) const = 0;
};

/// Those for the processor's vectors, of float or double.
template <typename Real = double>
const Products<Real>& products();

template <typename Real>
void multiply(const PaddedMatrix<Real>& first, const PaddedMatrix<Real>& second, PaddedMatrix<Real>& product) {
  product.reshape(first.rows(), second.columns());
  products<Real>().multiply(across(first), second[0], second.stride(), product[0]);
}

}  // namespace codonbayes
