#include "standard_errors.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "codonbayes/numeric/symmetric_eigen.hpp"

// The whole Hessian would cost a gradient for each branch, more than the fit. A variance g' H^-1 g needs only the
// Krylov space of the quantities' own gradients g, and on scaled coordinates a few of its blocks are enough.

namespace codonbayes {
namespace {

using Vector = std::vector<double>;

constexpr double kStep = 1e-4;
constexpr double kMostOutside = 0.01;  // Of a variance.
constexpr double kFlat = 1e-5;
/// Each quantity costs several gradients, so of a list longer than the first limit only the head gets errors.
constexpr std::size_t kMostQuantities = 500;
constexpr std::size_t kHeadQuantities = 20;

double dot(std::span<const double> first, std::span<const double> second) {
  return std::inner_product(first.begin(), first.end(), second.begin(), 0.0);
}

struct Variance {
  double inside;   ///< From the basis; NaN if the data do not determine the quantity.
  double outside;  ///< What the other directions would add, if their curvature were 1.
};

void subtract(double factor, const Vector& term, Vector& from) {
  for (std::size_t place = 0; place < from.size(); ++place) from[place] -= factor * term[place];
}

class Curvature {
 public:
  Curvature(Objective& objective, const Point& point, std::span<const double> gradient)
      : objective_(objective), point_(point), gradient_(gradient), units_(objective.information(point)) {
    const std::vector<Interval> bounds = objective.bounds();
    for (std::size_t place = 0; place < point.size(); ++place) {
      units_[place] = 1 / std::sqrt(units_[place]);
      const double room = std::min(point[place] - bounds[place].lower, bounds[place].upper - point[place]);
      if (room < 10 * kStep * units_[place]) units_[place] = 0;
    }
  }

  /// The gradient of each quantity.
  [[nodiscard]] std::vector<Vector> sensitivities() const {
    const std::vector<NamedValue> here = objective_.quantities(point_);
    std::vector slopes(here.size() > kMostQuantities ? kHeadQuantities : here.size(), Vector(point_.size()));
    for (std::size_t place = 0; place < point_.size(); ++place) {
      Point moved = point_;
      moved[place] += kStep * units_[place];
      const std::vector<NamedValue> there = objective_.quantities(moved);
      for (std::size_t one = 0; one < slopes.size(); ++one) {
        const double change = there[one].value - here[one].value;
        slopes[one][place] = std::abs(change) > 1e-11 ? change / kStep : 0;
      }
    }
    return slopes;
  }

  /// Adds what is new in the directions to the basis, and returns the Hessian's products with the additions.
  std::vector<Vector> extend(std::vector<Vector> directions) {
    const auto known = std::ssize(basis_);
    for (Vector& direction : directions) {
      const double whole = std::sqrt(dot(direction, direction));
      for (const Vector& old : basis_) subtract(dot(old, direction), old, direction);
      const double rest = std::sqrt(dot(direction, direction));
      if (!(rest > 1e-3 * whole)) continue;
      for (double& value : direction) value /= rest;
      products_.push_back(times(direction));
      basis_.push_back(std::move(direction));
    }
    return {products_.begin() + known, products_.end()};
  }

  [[nodiscard]] std::vector<Variance> variances(const std::vector<Vector>& slopes) const {
    const int size = static_cast<int>(basis_.size());
    DoubleMatrix projected(size, size);
    for (int row = 0; row < size; ++row) {
      for (int column = 0; column <= row; ++column) {
        projected[row][column] = (dot(basis_[row], products_[column]) + dot(basis_[column], products_[row])) / 2;
      }
    }
    const SymmetricEigen eigen = symmetric_eigen(projected);
    std::vector<Variance> variances;
    for (const Vector& slope : slopes) {
      Vector in_basis;
      for (const Vector& direction : basis_) in_basis.push_back(dot(direction, slope));
      double variance = 0;
      double undetermined = 0;
      Vector residual = slope;
      Vector solution(size);
      for (int mode = 0; mode < size; ++mode) {
        const double part = dot(eigen.vectors.row(mode), in_basis);
        (eigen.values[mode] > kFlat ? variance : undetermined) += part * part / std::max(eigen.values[mode], kFlat);
        if (eigen.values[mode] <= kFlat) continue;
        for (int one = 0; one < size; ++one) solution[one] += eigen.vectors[mode][one] * part / eigen.values[mode];
      }
      for (int one = 0; one < size; ++one) subtract(solution[one], products_[one], residual);
      // What is left within the basis is only the error of the finite differences.
      for (const Vector& direction : basis_) subtract(dot(direction, residual), direction, residual);
      variances.push_back(
          {variance > undetermined ? variance : std::numeric_limits<double>::quiet_NaN(), dot(residual, residual)});
    }
    return variances;
  }

 private:
  /// Minus the Hessian, times a direction.
  Vector times(const Vector& direction) {
    Point moved = point_;
    for (std::size_t place = 0; place < moved.size(); ++place) moved[place] += kStep * direction[place] * units_[place];
    Vector product(moved.size());
    objective_.log_likelihood(moved, product);
    for (std::size_t place = 0; place < moved.size(); ++place)
      product[place] = (gradient_[place] - product[place]) * units_[place] / kStep;
    return product;
  }

  Objective& objective_;
  const Point& point_;
  std::span<const double> gradient_;
  Vector units_;  ///< The length of a scaled unit along each coordinate; 0 at a bound.
  std::vector<Vector> basis_;
  std::vector<Vector> products_;
};

}  // namespace

std::vector<double> standard_errors(Objective& objective, const Point& maximum, std::span<const double> gradient) {
  Curvature curvature(objective, maximum, gradient);
  const std::vector<Vector> slopes = curvature.sensitivities();
  Vector errors(objective.quantities(maximum).size(), std::numeric_limits<double>::quiet_NaN());
  std::vector<Vector> block = curvature.extend(slopes);
  if (block.empty()) return errors;
  std::vector<Variance> variances;
  const auto is_rough = [](const Variance& variance) { return variance.outside > kMostOutside * variance.inside; };
  do {
    block = curvature.extend(std::move(block));
    variances = curvature.variances(slopes);
  } while (!block.empty() && std::ranges::any_of(variances, is_rough));
  for (std::size_t one = 0; one < slopes.size(); ++one)
    errors[one] = std::sqrt(variances[one].inside + variances[one].outside);
  return errors;
}

}  // namespace codonbayes
