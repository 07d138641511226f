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
constexpr double kAgreement = 0.02;  // Between the variances from one block and the next.
constexpr double kFlat = 1e-5;

double dot(std::span<const double> first, std::span<const double> second) {
  return std::inner_product(first.begin(), first.end(), second.begin(), 0.0);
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
    std::vector slopes(here.size(), Vector(point_.size()));
    for (std::size_t place = 0; place < point_.size(); ++place) {
      Point moved = point_;
      moved[place] += kStep * units_[place];
      const std::vector<NamedValue> there = objective_.quantities(moved);
      for (std::size_t one = 0; one < here.size(); ++one) {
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
      for (const Vector& old : basis_) {
        const double overlap = dot(old, direction);
        for (std::size_t place = 0; place < old.size(); ++place) direction[place] -= overlap * old[place];
      }
      const double rest = std::sqrt(dot(direction, direction));
      if (!(rest > 1e-3 * whole)) continue;
      for (double& value : direction) value /= rest;
      products_.push_back(times(direction));
      basis_.push_back(std::move(direction));
    }
    return {products_.begin() + known, products_.end()};
  }

  [[nodiscard]] Vector variances(const std::vector<Vector>& slopes) const {
    const int size = static_cast<int>(basis_.size());
    DoubleMatrix projected(size, size);
    for (int row = 0; row < size; ++row) {
      for (int column = 0; column <= row; ++column) {
        projected[row][column] = (dot(basis_[row], products_[column]) + dot(basis_[column], products_[row])) / 2;
      }
    }
    const SymmetricEigen eigen = symmetric_eigen(projected);
    Vector variances;
    for (const Vector& slope : slopes) {
      Vector in_basis;
      for (const Vector& direction : basis_) in_basis.push_back(dot(direction, slope));
      double variance = 0;
      double undetermined = 0;
      for (int mode = 0; mode < size; ++mode) {
        const double share = std::pow(dot(eigen.vectors.row(mode), in_basis), 2);
        (eigen.values[mode] > kFlat ? variance : undetermined) += share / std::max(eigen.values[mode], kFlat);
      }
      variances.push_back(variance > undetermined ? variance : std::numeric_limits<double>::quiet_NaN());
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
  Vector variances(slopes.size(), std::numeric_limits<double>::quiet_NaN());
  const auto agree = [](double first, double second) {
    return std::isnan(first) ? std::isnan(second) : std::abs(first - second) < kAgreement * second;
  };
  for (std::vector<Vector> block = curvature.extend(slopes); !block.empty();
       block = curvature.extend(std::move(block))) {
    const Vector before = std::exchange(variances, curvature.variances(slopes));
    if (std::ranges::equal(before, variances, agree)) break;
  }
  for (double& value : variances) value = std::sqrt(value);
  return variances;
}

}  // namespace codonbayes
