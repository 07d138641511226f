#include "codonbayes/numeric/symmetric_eigen.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <stdexcept>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "symmetric_eigen.cpp"
#include <hwy/foreach_target.h>
// The next header is read once for each target, so it follows foreach_target.h.
#include <hwy/highway.h>

// Householder reflections and implicit QL steps (Golub and Van Loan, section 8.3), arranged so that all work is along
// rows. Eigen's solver is held to the vectors of the build's baseline, and takes several times as long on codons.

HWY_BEFORE_NAMESPACE();
namespace codonbayes::HWY_NAMESPACE {
namespace eigen_rows {
namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::ScalableTag<double>;
constexpr int kStep = hn::MaxLanes(Tag());
/// In a matrix whose largest entry is 1, less than this counts as 0, so that no square underflows.
constexpr double kNothing = 1e-100;

// These run on to the end of a vector, where one of their rows has zeros.

HWY_INLINE double inner(const double* first, const double* second, int size) {
  const Tag d;
  auto sum = hn::Zero(d);
  for (int at = 0; at < size; at += kStep) sum = hn::MulAdd(hn::Load(d, first + at), hn::Load(d, second + at), sum);
  return hn::GetLane(hn::SumOfLanes(d, sum));
}

HWY_INLINE void add_scaled(double factor, const double* term, double* sum, int size) {
  const Tag d;
  for (int at = 0; at < size; at += kStep)
    hn::Store(hn::MulAdd(hn::Set(d, factor), hn::Load(d, term + at), hn::Load(d, sum + at)), d, sum + at);
}

HWY_INLINE void rotate(double cosine, double sine, double* first, double* second, int size) {
  const Tag d;
  for (int at = 0; at < size; at += kStep) {
    const auto one = hn::Load(d, first + at);
    const auto other = hn::Load(d, second + at);
    hn::Store(hn::NegMulAdd(hn::Set(d, sine), other, hn::Set(d, cosine) * one), d, first + at);
    hn::Store(hn::MulAdd(hn::Set(d, sine), one, hn::Set(d, cosine) * other), d, second + at);
  }
}

/// Leaves in each row the u of its reflection I - u u'. `beside[i]` joins i and i + 1.
void make_tridiagonal(DoubleMatrix& matrix, std::vector<double>& diagonal, std::vector<double>& beside) {
  DoubleMatrix scratch(1, matrix.columns());
  double* const image = scratch[0];
  for (int last = matrix.rows() - 1; last > 0; --last) {
    double* const mirror = matrix[last];
    diagonal[last] = mirror[last];
    std::fill(mirror + last, mirror + matrix.stride(), 0);
    const double length = std::sqrt(inner(mirror, mirror, last));
    beside[last - 1] = -std::copysign(length, mirror[last - 1]);
    const double scale = length > kNothing ? 1 / std::sqrt(length * (length + std::abs(mirror[last - 1]))) : 0;
    mirror[last - 1] -= beside[last - 1];
    for (int at = 0; at < last; ++at) mirror[at] *= scale;
    std::fill(image + last, image + matrix.stride(), 0);
    for (int row = 0; row < last; ++row) image[row] = inner(matrix[row], mirror, last);
    add_scaled(-inner(image, mirror, last) / 2, mirror, image, last);
    for (int row = 0; row < last; ++row) {
      add_scaled(-mirror[row], image, matrix[row], last);
      add_scaled(-image[row], mirror, matrix[row], last);
    }
  }
  diagonal[0] = matrix[0][0];
}

/// One QL step with Wilkinson's shift, on a block whose entries beside the diagonal are not 0.
void chase_bulge(int first, int last, double* diagonal, double* beside, DoubleMatrix& vectors) {
  const double gap = (diagonal[first + 1] - diagonal[first]) / (2 * beside[first]);
  double pivot =
      diagonal[last] - diagonal[first] + beside[first] / (gap + std::copysign(std::sqrt(gap * gap + 1), gap));
  double sine = 1;
  double cosine = 1;
  double moved = 0;
  for (int at = last - 1; at >= first; --at) {
    const double bulge = sine * beside[at];
    const double link = cosine * beside[at];
    const double length = beside[at + 1] = std::sqrt(bulge * bulge + pivot * pivot);
    diagonal[at + 1] -= moved;
    if (length < kNothing * 1e-40) {
      beside[last] = 0;
      return;
    }
    sine = bulge / length;
    cosine = pivot / length;
    const double turned = (diagonal[at] - diagonal[at + 1]) * sine + 2 * cosine * link;
    moved = sine * turned;
    diagonal[at + 1] += moved;
    pivot = cosine * turned - link;
    rotate(cosine, sine, vectors[at], vectors[at + 1], vectors.columns());
  }
  diagonal[first] -= moved;
  beside[first] = pivot;
  beside[last] = 0;
}

}  // namespace eigen_rows

/// In no order. `matrix` is whole and scaled, and is used up. `eigen` comes with its sizes, and zeros.
void eigen_kernel(DoubleMatrix& matrix, SymmetricEigen& eigen) {
  const int size = matrix.rows();
  auto& [values, vectors] = eigen;
  std::vector<double> beside(size);
  eigen_rows::make_tridiagonal(matrix, values, beside);
  for (int last = 0; last < size; ++last) {
    vectors[last][last] = 1;
    for (int row = 0; row < last; ++row)
      eigen_rows::add_scaled(-eigen_rows::inner(vectors[row], matrix[last], last), matrix[last], vectors[row], last);
  }
  constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
  for (int first = 0, steps = 0; first + 1 < size;) {
    int last = first;
    while (last + 1 < size &&
           !(std::abs(beside[last]) <= kEpsilon * (std::abs(values[last]) + std::abs(values[last + 1]) + kEpsilon)))
      ++last;
    if (last == first) {
      ++first;
    } else if (++steps <= 30 * size) {
      eigen_rows::chase_bulge(first, last, values.data(), beside.data(), vectors);
    } else {
      throw std::runtime_error("an eigendecomposition did not converge");
    }
  }
}

}  // namespace codonbayes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace codonbayes {

HWY_EXPORT(eigen_kernel);

SymmetricEigen symmetric_eigen(const DoubleMatrix& matrix) {
  const int size = matrix.rows();
  if (size == 0) return {};
  double scale = std::numeric_limits<double>::min();
  for (int row = 0; row < size; ++row) {
    for (int column = 0; column <= row; ++column) scale = std::max(scale, std::abs(matrix[row][column]));
  }
  DoubleMatrix work(size, size);
  for (int row = 0; row < size; ++row) {
    for (int column = 0; column <= row; ++column) work[column][row] = work[row][column] = matrix[row][column] / scale;
  }
  SymmetricEigen found{std::vector<double>(size), {size, size}};
  HWY_DYNAMIC_DISPATCH(eigen_kernel)(work, found);

  std::vector<int> order(size);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int mode) { return found.values[mode]; });
  SymmetricEigen sorted{std::vector<double>(size), std::move(work)};
  for (int mode = 0; mode < size; ++mode) {
    sorted.values[mode] = scale * found.values[order[mode]];
    std::copy_n(found.vectors[order[mode]], found.vectors.stride(), sorted.vectors[mode]);
  }
  return sorted;
}

}  // namespace codonbayes
#endif
