#pragma once

#include <boost/align/aligned_allocator_adaptor.hpp>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

namespace codonbayes {

/// Rows that are aligned and padded for vectors of any width.
template <typename T>
class PaddedMatrix {
 public:
  static constexpr int kPadding = 64 / sizeof(T);

  PaddedMatrix() = default;
  PaddedMatrix(int rows, int columns) { assign(rows, columns); }

  /// Sets the shape, with every value 0.
  void assign(int rows, int columns) {
    values_.clear();
    reshape(rows, columns);
  }
  /// Sets the shape, for a caller that will write every value, padding included.
  void reshape(int rows, int columns) {
    rows_ = rows;
    columns_ = columns;
    stride_ = (columns + kPadding - 1) / kPadding * kPadding;
    values_.resize(static_cast<std::size_t>(rows) * stride_);
  }

  [[nodiscard]] int rows() const { return rows_; }
  [[nodiscard]] int columns() const { return columns_; }
  [[nodiscard]] int stride() const { return stride_; }
  [[nodiscard]] T* operator[](int row) { return values_.data() + static_cast<std::size_t>(row) * stride_; }
  [[nodiscard]] const T* operator[](int row) const { return values_.data() + static_cast<std::size_t>(row) * stride_; }
  /// Without the padding.
  [[nodiscard]] std::span<T> row(int row) { return {(*this)[row], static_cast<std::size_t>(columns_)}; }
  [[nodiscard]] std::span<const T> row(int row) const { return {(*this)[row], static_cast<std::size_t>(columns_)}; }
  /// With the padding.
  [[nodiscard]] std::span<T> all() { return values_; }

 private:
  int rows_ = 0;
  int columns_ = 0;
  int stride_ = 0;
  // Aligned within an ordinary block: glibc cannot reuse a freed aligned block for one of the same size, so a long
  // run's heap would grow to several times what it holds.
  std::vector<T, boost::alignment::aligned_allocator_adaptor<std::allocator<T>, kPadding * sizeof(T)>> values_;
};

using FloatMatrix = PaddedMatrix<float>;
using DoubleMatrix = PaddedMatrix<double>;

}  // namespace codonbayes
