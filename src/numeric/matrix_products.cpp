#include "codonbayes/numeric/matrix_products.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "matrix_products.cpp"
#include <hwy/foreach_target.h>
// The next headers are read once for each target, so they follow foreach_target.h.
#include <hwy/highway.h>

#include "codonbayes/numeric/double_lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace codonbayes::HWY_NAMESPACE {
namespace {

template <bool kAdd, int kRows, int kVectors>
HWY_INLINE void product_tile(Strided first, const double* second, std::ptrdiff_t stride, double* product) {
  const Doubles d;
  Lanes sums[kRows * kVectors];
#pragma GCC unroll 12
  for (int at = 0; at < kRows * kVectors; ++at)
    sums[at] = kAdd ? load(product + at / kVectors * stride + at % kVectors * kWidth) : hn::Zero(d);
  for (int inner = 0; inner < first.columns; ++inner, first.values += first.column_step, second += stride) {
#pragma GCC unroll 12
    for (int at = 0; at < kRows * kVectors; ++at) {
      sums[at] = hn::MulAdd(hn::Set(d, first.values[at / kVectors * first.row_step]),
                            load(second + at % kVectors * kWidth), sums[at]);
    }
  }
#pragma GCC unroll 12
  for (int at = 0; at < kRows * kVectors; ++at)
    store(sums[at], product + at / kVectors * stride + at % kVectors * kWidth);
}

/// Six rows by two vectors of sums, with their factors, fill sixteen registers. Fewer rows take more vectors, since the
/// processor waits unless eight sums are under way.
template <bool kAdd, int kRows = 6>
HWY_NOINLINE void product_rows(Strided first, const double* second, std::ptrdiff_t stride, std::ptrdiff_t width,
                               double* product) {
  constexpr int kVectors = std::max(2, 8 / kRows);
  for (; first.rows >= kRows; first.rows -= kRows, first.values += kRows * first.row_step, product += kRows * stride) {
    int at = 0;
    for (; at + kVectors * kWidth <= width; at += kVectors * kWidth)
      product_tile<kAdd, kRows, kVectors>(first, second + at, stride, product + at);
    for (; at < width; at += kWidth) product_tile<kAdd, kRows, 1>(first, second + at, stride, product + at);
  }
  if constexpr (kRows > 1) {
    if (first.rows > 0) product_rows<kAdd, kRows - 1>(first, second, stride, width, product);
  }
}

/// Long rows are taken in pieces, which stay in the nearest cache while they are used.
constexpr std::ptrdiff_t kPiece = 256;

template <bool kAdd>
void product_in_pieces(Strided first, const double* second, std::ptrdiff_t stride, double* product) {
  for (std::ptrdiff_t at = 0; at < stride; at += kPiece)
    product_rows<kAdd>(first, second + at, stride, std::min(kPiece, stride - at), product + at);
}

template <int kFirst, int kSecond>
HWY_INLINE void inner_tile(const double* first, const double* second, std::ptrdiff_t stride, std::ptrdiff_t width,
                           double* sums, std::ptrdiff_t sums_stride) {
  Lanes parts[kFirst * kSecond];
#pragma GCC unroll 12
  for (Lanes& part : parts) part = hn::Zero(Doubles());
  for (std::ptrdiff_t column = 0; column < width; column += kWidth) {
#pragma GCC unroll 12
    for (int at = 0; at < kFirst * kSecond; ++at) {
      parts[at] = hn::MulAdd(load(first + at % kFirst * stride + column), load(second + at / kFirst * stride + column),
                             parts[at]);
    }
  }
#pragma GCC unroll 12
  for (int at = 0; at < kFirst * kSecond; ++at) sums[at % kFirst * sums_stride + at / kFirst] += sum_of(parts[at]);
}

template <int kFirst = 3>
HWY_NOINLINE void inner_rows(const double* first, int first_rows, const double* second, int second_rows,
                             std::ptrdiff_t stride, std::ptrdiff_t width, double* sums, std::ptrdiff_t sums_stride) {
  for (; first_rows >= kFirst; first_rows -= kFirst, first += kFirst * stride, sums += kFirst * sums_stride) {
    int row = 0;
    for (; second_rows - row >= 4 && second_rows - row != 6 && second_rows - row != 9; row += 4)
      inner_tile<kFirst, 4>(first, second + row * stride, stride, width, sums + row, sums_stride);
    for (; second_rows - row >= 3; row += 3)
      inner_tile<kFirst, 3>(first, second + row * stride, stride, width, sums + row, sums_stride);
    for (; row < second_rows; ++row)
      inner_tile<kFirst, 1>(first, second + row * stride, stride, width, sums + row, sums_stride);
  }
  if constexpr (kFirst > 1)
    inner_rows<kFirst - 1>(first, first_rows, second, second_rows, stride, width, sums, sums_stride);
}

}  // namespace

void multiply_kernel(Strided first, const double* second, std::ptrdiff_t stride, double* product) {
  product_in_pieces<false>(first, second, stride, product);
}

void add_product_kernel(Strided first, const double* second, std::ptrdiff_t stride, double* sums) {
  product_in_pieces<true>(first, second, stride, sums);
}

void inner_products_kernel(const double* first, int first_rows, const double* second, int second_rows,
                           std::ptrdiff_t stride, double* sums, std::ptrdiff_t sums_stride) {
  for (std::ptrdiff_t at = 0; at < stride; at += 2 * kPiece) {
    inner_rows(first + at, first_rows, second + at, second_rows, stride, std::min(2 * kPiece, stride - at), sums,
               sums_stride);
  }
}

void sparse_product_kernel(const SparseRows& first, const double* second, std::ptrdiff_t stride, const double* plus,
                           const double* minus, double* result) {
  const int rows = first.rows();
  const int* const starts = first.starts.data();
  const int* const columns = first.columns.data();
  const double* const values = first.values.data();
  in_runs(stride, [=](std::ptrdiff_t column, auto vectors) HWY_ATTR {
    constexpr int kVectors = vectors;
    for (int row = 0; row < rows; ++row) {
      const std::ptrdiff_t place = row * stride + column;
      Lanes sums[kVectors];
#pragma GCC unroll 8
      for (int at = 0; at < kVectors; ++at) {
        sums[at] = plus != nullptr ? load(plus + place + at * kWidth) : hn::Zero(Doubles());
        if (minus != nullptr) sums[at] = sums[at] - load(minus + place + at * kWidth);
      }
      for (int entry = starts[row]; entry < starts[row + 1]; ++entry) {
        const Lanes factor = hn::Set(Doubles(), values[entry]);
        const double* const term = second + columns[entry] * stride + column;
#pragma GCC unroll 8
        for (int at = 0; at < kVectors; ++at) sums[at] = hn::MulAdd(factor, load(term + at * kWidth), sums[at]);
      }
#pragma GCC unroll 8
      for (int at = 0; at < kVectors; ++at) store(sums[at], result + place + at * kWidth);
    }
  });
}

void sparse_inner_products_kernel(const SparseRows& pattern, const double* first, const double* second,
                                  std::ptrdiff_t stride, double* sums) {
  const int rows = pattern.rows();
  const int* const starts = pattern.starts.data();
  const int* const columns = pattern.columns.data();
  for (int row = 0; row < rows; ++row) {
    int entry = starts[row];
    const auto take = [&](auto entries) HWY_ATTR {
      constexpr int kEntries = entries;
      for (; entry + kEntries <= starts[row + 1]; entry += kEntries) {
        Lanes parts[kEntries];
        const double* others[kEntries];
#pragma GCC unroll 8
        for (int at = 0; at < kEntries; ++at) {
          parts[at] = hn::Zero(Doubles());
          others[at] = second + columns[entry + at] * stride;
        }
        for (std::ptrdiff_t column = 0; column < stride; column += kWidth) {
          const Lanes own = load(first + row * stride + column);
#pragma GCC unroll 8
          for (int at = 0; at < kEntries; ++at) parts[at] = hn::MulAdd(own, load(others[at] + column), parts[at]);
        }
#pragma GCC unroll 8
        for (int at = 0; at < kEntries; ++at) sums[entry + at] += sum_of(parts[at]);
      }
    };
    take(std::integral_constant<int, 5>());
    take(std::integral_constant<int, 4>());
    take(std::integral_constant<int, 1>());
  }
}

}  // namespace codonbayes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace codonbayes {

HWY_EXPORT(multiply_kernel);
HWY_EXPORT(add_product_kernel);
HWY_EXPORT(inner_products_kernel);
HWY_EXPORT(sparse_product_kernel);
HWY_EXPORT(sparse_inner_products_kernel);

void multiply(Strided first, const double* second, std::ptrdiff_t stride, double* product) {
  HWY_DYNAMIC_DISPATCH(multiply_kernel)(first, second, stride, product);
}

void multiply(const DoubleMatrix& first, const DoubleMatrix& second, DoubleMatrix& product) {
  product.reshape(first.rows(), second.columns());
  multiply(across(first), second[0], second.stride(), product[0]);
}

void add_product(Strided first, const double* second, std::ptrdiff_t stride, double* sums) {
  HWY_DYNAMIC_DISPATCH(add_product_kernel)(first, second, stride, sums);
}

void add_inner_products(const double* first, int first_rows, const double* second, int second_rows,
                        std::ptrdiff_t stride, double* sums, std::ptrdiff_t sums_stride) {
  HWY_DYNAMIC_DISPATCH(inner_products_kernel)(first, first_rows, second, second_rows, stride, sums, sums_stride);
}

void sparse_product(const SparseRows& first, const double* second, std::ptrdiff_t stride, const double* plus,
                    const double* minus, double* result) {
  HWY_DYNAMIC_DISPATCH(sparse_product_kernel)(first, second, stride, plus, minus, result);
}

void add_inner_products(const SparseRows& pattern, const double* first, const double* second, std::ptrdiff_t stride,
                        double* sums) {
  HWY_DYNAMIC_DISPATCH(sparse_inner_products_kernel)(pattern, first, second, stride, sums);
}

}  // namespace codonbayes
#endif
