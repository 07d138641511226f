#include "codonbayes/numeric/matrix_products.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "matrix_products.cpp"
#include <hwy/foreach_target.h>
// The next headers are read once for each target, so they follow foreach_target.h.
#include <hwy/highway.h>

#include "codonbayes/numeric/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace codonbayes::HWY_NAMESPACE {
namespace {

template <bool kAdd, int kRows, int kVectors, typename Real>
HWY_INLINE void product_tile(Strided<Real> first, const Real* second, std::ptrdiff_t stride, Real* product) {
  const Tag<Real> d;
  Lanes<Real> sums[kRows * kVectors];
#pragma GCC unroll 12
  for (int at = 0; at < kRows * kVectors; ++at)
    sums[at] = kAdd ? load(product + at / kVectors * stride + at % kVectors * kWidth<Real>) : hn::Zero(d);
  for (int inner = 0; inner < first.columns; ++inner, first.values += first.column_step, second += stride) {
#pragma GCC unroll 12
    for (int at = 0; at < kRows * kVectors; ++at) {
      sums[at] = hn::MulAdd(hn::Set(d, first.values[at / kVectors * first.row_step]),
                            load(second + at % kVectors * kWidth<Real>), sums[at]);
    }
  }
#pragma GCC unroll 12
  for (int at = 0; at < kRows * kVectors; ++at)
    store(sums[at], product + at / kVectors * stride + at % kVectors * kWidth<Real>);
}

/// Six rows by two vectors of sums, with their factors, fill sixteen registers. Fewer rows take more vectors, since the
/// processor waits unless eight sums are under way.
template <bool kAdd, int kRows, typename Real>
HWY_NOINLINE void product_rows(Strided<Real> first, const Real* second, std::ptrdiff_t stride, std::ptrdiff_t width,
                               Real* product) {
  constexpr int kVectors = std::max(2, 8 / kRows);
  for (; first.rows >= kRows; first.rows -= kRows, first.values += kRows * first.row_step, product += kRows * stride) {
    int at = 0;
    for (; at + kVectors * kWidth<Real> <= width; at += kVectors * kWidth<Real>)
      product_tile<kAdd, kRows, kVectors>(first, second + at, stride, product + at);
    for (; at < width; at += kWidth<Real>) product_tile<kAdd, kRows, 1>(first, second + at, stride, product + at);
  }
  if constexpr (kRows > 1) {
    if (first.rows > 0) product_rows<kAdd, kRows - 1>(first, second, stride, width, product);
  }
}

/// Long rows are taken in pieces, which stay in the nearest cache while they are used.
template <typename Real>
constexpr std::ptrdiff_t kPiece = 2048 / sizeof(Real);

template <bool kAdd, typename Real>
void product_in_pieces(Strided<Real> first, const Real* second, std::ptrdiff_t stride, Real* product) {
  for (std::ptrdiff_t at = 0; at < stride; at += kPiece<Real>)
    product_rows<kAdd, 6>(first, second + at, stride, std::min(kPiece<Real>, stride - at), product + at);
}

template <int kFirst, int kSecond, typename Real>
HWY_INLINE void inner_tile(const Real* first, const Real* second, std::ptrdiff_t stride, std::ptrdiff_t width,
                           Real* sums, std::ptrdiff_t sums_stride) {
  Lanes<Real> parts[kFirst * kSecond];
#pragma GCC unroll 12
  for (Lanes<Real>& part : parts) part = hn::Zero(Tag<Real>());
  for (std::ptrdiff_t column = 0; column < width; column += kWidth<Real>) {
#pragma GCC unroll 12
    for (int at = 0; at < kFirst * kSecond; ++at) {
      parts[at] = hn::MulAdd(load(first + at % kFirst * stride + column), load(second + at / kFirst * stride + column),
                             parts[at]);
    }
  }
#pragma GCC unroll 12
  for (int at = 0; at < kFirst * kSecond; ++at) sums[at % kFirst * sums_stride + at / kFirst] += sum_of(parts[at]);
}

template <int kFirst, typename Real>
HWY_NOINLINE void inner_rows(const Real* first, int first_rows, const Real* second, int second_rows,
                             std::ptrdiff_t stride, std::ptrdiff_t width, Real* sums, std::ptrdiff_t sums_stride) {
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

template <typename Real>
class ProductKernels final : public Products<Real> {
  void multiply(Strided<Real> first, const Real* second, std::ptrdiff_t stride, Real* product) const override {
    product_in_pieces<false>(first, second, stride, product);
  }

  void add_product(Strided<Real> first, const Real* second, std::ptrdiff_t stride, Real* sums) const override {
    product_in_pieces<true>(first, second, stride, sums);
  }

  void add_inner_products(const Real* first, int first_rows, const Real* second, int second_rows, std::ptrdiff_t stride,
                          Real* sums, std::ptrdiff_t sums_stride) const override {
    for (std::ptrdiff_t at = 0; at < stride; at += 2 * kPiece<Real>) {
      inner_rows<3>(first + at, first_rows, second + at, second_rows, stride, std::min(2 * kPiece<Real>, stride - at),
                    sums, sums_stride);
    }
  }

  void sparse_product(const SparseRows& first, const Real* second, std::ptrdiff_t stride, const Real* plus,
                      const Real* minus, Real* result) const override {
    const int rows = first.rows();
    const int* const starts = first.starts.data();
    const int* const columns = first.columns.data();
    const double* const values = first.values.data();
    in_runs<Real>(stride, [=](std::ptrdiff_t column, auto vectors) HWY_ATTR {
      constexpr int kVectors = vectors;
      for (int row = 0; row < rows; ++row) {
        const std::ptrdiff_t place = row * stride + column;
        Lanes<Real> sums[kVectors];
#pragma GCC unroll 8
        for (int at = 0; at < kVectors; ++at) {
          sums[at] = plus != nullptr ? load(plus + place + at * kWidth<Real>) : hn::Zero(Tag<Real>());
          if (minus != nullptr) sums[at] = sums[at] - load(minus + place + at * kWidth<Real>);
        }
        for (int entry = starts[row]; entry < starts[row + 1]; ++entry) {
          const Lanes<Real> factor = hn::Set(Tag<Real>(), static_cast<Real>(values[entry]));
          const Real* const term = second + columns[entry] * stride + column;
#pragma GCC unroll 8
          for (int at = 0; at < kVectors; ++at) sums[at] = hn::MulAdd(factor, load(term + at * kWidth<Real>), sums[at]);
        }
#pragma GCC unroll 8
        for (int at = 0; at < kVectors; ++at) store(sums[at], result + place + at * kWidth<Real>);
      }
    });
  }

  void add_sparse_inner_products(const SparseRows& pattern, const Real* first, const Real* second,
                                 std::ptrdiff_t stride, double* sums) const override {
    const int rows = pattern.rows();
    const int* const starts = pattern.starts.data();
    const int* const columns = pattern.columns.data();
    for (int row = 0; row < rows; ++row) {
      int entry = starts[row];
      const auto take = [&](auto entries) HWY_ATTR {
        constexpr int kEntries = entries;
        for (; entry + kEntries <= starts[row + 1]; entry += kEntries) {
          Lanes<Real> parts[kEntries];
          const Real* others[kEntries];
#pragma GCC unroll 8
          for (int at = 0; at < kEntries; ++at) {
            parts[at] = hn::Zero(Tag<Real>());
            others[at] = second + columns[entry + at] * stride;
          }
          for (std::ptrdiff_t column = 0; column < stride; column += kWidth<Real>) {
            const Lanes<Real> own = load(first + row * stride + column);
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
};

}  // namespace

const Products<float>& float_products() {
  static const ProductKernels<float> kernels;
  return kernels;
}

const Products<double>& double_products() {
  static const ProductKernels<double> kernels;
  return kernels;
}

}  // namespace codonbayes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace codonbayes {

HWY_EXPORT(float_products);
HWY_EXPORT(double_products);

template <typename Real>
const Products<Real>& products() {
  if constexpr (std::is_same_v<Real, float>) {
    return HWY_DYNAMIC_DISPATCH(float_products)();
  } else {
    return HWY_DYNAMIC_DISPATCH(double_products)();
  }
}

template const Products<float>& products();
template const Products<double>& products();

}  // namespace codonbayes
#endif
