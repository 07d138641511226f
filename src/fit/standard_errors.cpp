#include "standard_errors.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "codonbayes/numeric/matrix_products.hpp"
#include "codonbayes/numeric/symmetric_eigen.hpp"
#include "metric.hpp"

// The whole Hessian would cost a gradient for each branch, more than the fit. A variance g' H^-1 g needs only the
// Krylov space of the quantities' own gradients g, and in the metric's standard space little more than they are enough.
// Where the quantities are about as many as the branches, the objective gives most of the Hessian at once instead.

namespace codonbayes {
namespace {

constexpr double kStep = 1e-4;
constexpr double kMostOutside = 1e-3;  // Of a variance. With many gaps, the true share can be ten times the guessed.
/// A direction is flat below this share of the curvature along its coordinates, which finite differences cannot tell
/// from 0, or if its standard error would span their whole range.
constexpr double kFlat = 1e-5;
constexpr double kWholeRange = 10;
/// Each quantity costs several gradients, so of a list longer than the first limit only the head gets errors.
constexpr std::size_t kMostQuantities = 500;
constexpr std::size_t kHeadQuantities = 20;
/// In gradients, for a tree that is small enough for the choice to be close.
constexpr std::size_t kPartialHessianCost = 15;

/// The curvature at which a step is flat, from its squared lengths in units and in coordinates.
double flat_curvature(double in_units, double in_coordinates) {
  return std::max(kFlat * in_units, in_coordinates / (kWholeRange * kWholeRange));
}

/// From a quantity's slope along each mode of the curvature. NaN if the data do not determine it.
double variance_along(std::span<const double> slopes, std::span<const double> curvatures,
                      std::span<const double> flat) {
  double variance = 0;
  double undetermined = 0;
  for (std::size_t mode = 0; mode < curvatures.size(); ++mode) {
    (curvatures[mode] <= flat[mode] ? undetermined : variance) +=
        slopes[mode] * slopes[mode] / std::max(curvatures[mode], flat[mode]);
  }
  return variance > undetermined ? variance : std::numeric_limits<double>::quiet_NaN();
}

struct Variance {
  double inside;    ///< From the basis; NaN if the data do not determine the quantity.
  Vector residual;  ///< Its square is what the other directions would add, if their curvature were 1.

  [[nodiscard]] double outside() const { return dot(residual, residual); }
};

class Curvature {
 public:
  Curvature(Objective& objective, const Point& point, std::span<const double> gradient)
      : objective_(objective),
        point_(point),
        gradient_(gradient),
        metric_(objective.information(point)),
        units_(metric_.diagonal()) {
    const std::vector<Interval> bounds = objective.bounds();
    std::vector<bool> held(point.size());
    for (std::size_t place = 0; place < point.size(); ++place) {
      units_[place] = 1 / std::sqrt(units_[place]);
      const double room = std::min(point[place] - bounds[place].lower, bounds[place].upper - point[place]);
      held[place] = room < 10 * kStep * units_[place];
    }
    metric_.hold(std::move(held));
  }

  /// The gradient of each quantity. It is 0 for one that has none, as where sorted classes are tied.
  [[nodiscard]] std::vector<Vector> sensitivities() const {
    const std::vector<NamedValue> here = objective_.quantities(point_);
    std::vector slopes(here.size() > kMostQuantities ? kHeadQuantities : here.size(), Vector(point_.size()));
    std::vector<bool> is_smooth(slopes.size(), true);
    const auto changes = [&](std::size_t place, double step) {
      Point moved = point_;
      moved[place] += step * units_[place];
      const std::vector<NamedValue> there = objective_.quantities(moved);
      Vector differences(slopes.size());
      for (std::size_t one = 0; one < slopes.size(); ++one) {
        if (const double change = there[one].value - here[one].value; std::abs(change) > 1e-11)
          differences[one] = change;
      }
      return differences;
    };
    for (std::size_t place = 0; place < point_.size(); ++place) {
      if (metric_.held()[place]) continue;
      const Vector ahead = changes(place, kStep);
      for (std::size_t one = 0; one < slopes.size(); ++one) slopes[one][place] = ahead[one] / (kStep * units_[place]);
      if (std::ranges::none_of(ahead, [](double change) { return std::abs(change) > 10 * kStep; })) continue;
      const Vector behind = changes(place, -kStep);
      for (std::size_t one = 0; one < slopes.size(); ++one) {
        if (std::abs(ahead[one] + behind[one]) > std::abs(ahead[one] - behind[one]) / 2 + 1e-9) is_smooth[one] = false;
      }
    }
    for (std::size_t one = 0; one < slopes.size(); ++one) {
      if (!is_smooth[one]) std::ranges::fill(slopes[one], 0);
    }
    return slopes;
  }

  void errors_by_krylov(std::vector<Vector> slopes, Vector& errors) {
    bool has_grown = false;
    for (Vector& slope : slopes) has_grown |= extend(slope = metric_.standard_slopes(slope));
    while (has_grown) {
      std::vector<Variance> rough = variances(slopes);
      for (std::size_t one = 0; one < slopes.size(); ++one)
        errors[one] = std::sqrt(rough[one].inside + rough[one].outside());
      // One direction often serves several quantities, so only the rougher half get theirs before the next look.
      std::erase_if(rough, [](const Variance& one) { return !(one.outside() > kMostOutside * one.inside); });
      std::ranges::stable_sort(rough, std::greater(), [](const Variance& one) { return one.outside() / one.inside; });
      rough.resize((rough.size() + 1) / 2);
      has_grown = false;
      for (Variance& one : rough) has_grown |= extend(std::move(one.residual));
    }
  }

  void errors_by_hessian(const std::vector<Vector>& slopes, Vector& errors) {
    std::vector<std::size_t> free;
    for (std::size_t place = 0; place < point_.size(); ++place) {
      if (!metric_.held()[place]) free.push_back(place);
    }
    const int size = static_cast<int>(free.size());
    if (size == 0) return;
    const SymmetricEigen eigen = symmetric_eigen(whole_curvature(free));
    DoubleMatrix in_units(static_cast<int>(slopes.size()), size);
    Vector flat;
    for (int at = 0; at < size; ++at) {
      for (int one = 0; one < in_units.rows(); ++one) in_units[one][at] = slopes[one][free[at]] * units_[free[at]];
      double in_coordinates = 0;
      for (int other = 0; other < size; ++other)
        in_coordinates += std::pow(eigen.vectors[at][other] * units_[free[other]], 2);
      flat.push_back(flat_curvature(1, in_coordinates));
    }
    DoubleMatrix along(in_units.rows(), size);
    products().add_inner_products(in_units[0], in_units.rows(), eigen.vectors[0], size, along.stride(), along[0],
                                  along.stride());
    for (int one = 0; one < along.rows(); ++one)
      errors[one] = std::sqrt(variance_along(along.row(one), eigen.values, flat));
  }

 private:
  /// Minus the Hessian among these coordinates, in their units.
  DoubleMatrix whole_curvature(std::span<const std::size_t> places) {
    std::vector<Point> rows = objective_.partial_hessian(point_);
    const std::vector<bool> is_partial = objective_.in_partial_hessian(point_);
    for (const std::size_t place : places) {
      if (is_partial[place]) continue;
      Vector step(point_.size());
      step[place] = -1;
      rows[place] = fall_along(step);
    }
    DoubleMatrix curvature(static_cast<int>(places.size()), static_cast<int>(places.size()));
    for (int row = 0; row < curvature.rows(); ++row) {
      for (int column = 0; column <= row; ++column) {
        const auto [one, other] = std::pair(places[row], places[column]);
        curvature[row][column] = -(is_partial[one] ? rows[other][one] : rows[one][other]) * units_[one] * units_[other];
      }
    }
    return curvature;
  }

  /// Adds what is new in the direction to the basis, and returns whether there was any.
  bool extend(Vector direction) {
    const double whole = std::sqrt(dot(direction, direction));
    for (const Vector& old : basis_) add_multiple(-dot(old, direction), old, direction);
    const double rest = std::sqrt(dot(direction, direction));
    if (!(rest > 1e-3 * whole)) return false;
    for (double& value : direction) value /= rest;
    products_.push_back(metric_.standard_slopes(fall_along(metric_.step_of(direction))));
    basis_.push_back(std::move(direction));
    return true;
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
    Vector least;  // The curvature at which each mode is flat.
    for (int mode = 0; mode < size; ++mode) {
      Vector direction(basis_.front().size());
      for (int one = 0; one < size; ++one) add_multiple(eigen.vectors[mode][one], basis_[one], direction);
      const Vector step = metric_.step_of(direction);
      least.push_back(flat_curvature(std::pow(length_in_units(step), 2), dot(step, step)));
    }
    std::vector<Variance> variances;
    for (const Vector& slope : slopes) {
      Vector in_basis;
      for (const Vector& direction : basis_) in_basis.push_back(dot(direction, slope));
      Vector along;
      Vector residual = slope;
      Vector solution(size);
      for (int mode = 0; mode < size; ++mode) {
        along.push_back(dot(eigen.vectors.row(mode), in_basis));
        if (eigen.values[mode] > least[mode])
          add_multiple(along.back() / eigen.values[mode], eigen.vectors.row(mode), solution);
      }
      for (int one = 0; one < size; ++one) add_multiple(-solution[one], products_[one], residual);
      // What is left within the basis is only the error of the finite differences.
      for (const Vector& direction : basis_) add_multiple(-dot(direction, residual), direction, residual);
      variances.push_back({variance_along(along, eigen.values, least), std::move(residual)});
    }
    return variances;
  }

  [[nodiscard]] double length_in_units(const Vector& step) const {
    double sum = 0;
    for (std::size_t place = 0; place < step.size(); ++place) sum += std::pow(step[place] / units_[place], 2);
    return std::sqrt(sum);
  }

  /// Minus the Hessian, times a step.
  Vector fall_along(const Vector& step) {
    const double share = kStep / length_in_units(step);
    Point moved = point_;
    add_multiple(share, step, moved);
    Vector product(moved.size());
    objective_.log_likelihood(moved, product);
    for (std::size_t place = 0; place < moved.size(); ++place)
      product[place] = (gradient_[place] - product[place]) / share;
    return product;
  }

  Objective& objective_;
  const Point& point_;
  std::span<const double> gradient_;
  Metric metric_;
  Vector units_;  ///< Along each coordinate, the length at which the curvature is about 1.
  std::vector<Vector> basis_;
  std::vector<Vector> products_;
};

}  // namespace

std::vector<double> standard_errors(Objective& objective, const Point& maximum, std::span<const double> gradient) {
  Vector errors(objective.quantities(maximum).size(), std::numeric_limits<double>::quiet_NaN());
  if (maximum.empty()) return errors;
  Curvature curvature(objective, maximum, gradient);
  const std::vector<Vector> slopes = curvature.sensitivities();
  const std::size_t by_gradients = std::ranges::count(objective.in_partial_hessian(maximum), false);
  if (std::min(slopes.size(), maximum.size()) > by_gradients + kPartialHessianCost &&
      maximum.size() < 3 * slopes.size()) {
    curvature.errors_by_hessian(slopes, errors);
  } else {
    curvature.errors_by_krylov(slopes, errors);
  }
  return errors;
}

}  // namespace codonbayes
