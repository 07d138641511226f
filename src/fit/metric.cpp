#include "metric.hpp"

#include <Eigen/SparseCholesky>
#include <stdexcept>

namespace codonbayes {
namespace {

using Sparse = Eigen::SparseMatrix<double>;
using Column = Eigen::VectorXd;

/// Added along each coordinate, since the data may say nothing of some.
constexpr double kLeastInformation = 0.05;
/// A coordinate is held by so many times its own curvature.
constexpr double kStiffness = 1e7;

Sparse matrix_of(const std::vector<Information::Form>& forms, int variables) {
  std::vector<Eigen::Triplet<double>> entries;
  for (int row = 0; row < std::ssize(forms); ++row) {
    for (const auto [variable, factor] : forms[row]) entries.emplace_back(row, variable, factor);
  }
  Sparse matrix(std::ssize(forms), variables);
  matrix.setFromTriplets(entries.begin(), entries.end());
  return matrix;
}

Sparse weighted_square(const Sparse& forms, const Column& weights) {
  return Sparse(forms.transpose()) * Sparse(weights.asDiagonal() * forms);
}

/// The inverse of each form's variance, if the variables were independent.
Column precisions(const Sparse& forms, const Sparse& curvature) {
  const Column variances = Column(curvature.diagonal()).cwiseMax(1e-12).cwiseInverse();
  return Column(Sparse(forms.cwiseAbs2()) * variances).cwiseInverse();
}

Column column_of(std::span<const double> values) { return Eigen::Map<const Column>(values.data(), std::ssize(values)); }

}  // namespace

struct Metric::Matrices {
  Sparse to_coordinates;
  Sparse curvature;
  Eigen::SimplicialLLT<Sparse> factor;
};

Metric::Metric(const Information& information) : matrices_(std::make_unique<Matrices>()) {
  auto& [to_coordinates, curvature, factor] = *matrices_;
  to_coordinates = matrix_of(information.coordinates, information.variables);
  const Sparse measured = matrix_of(information.measured, information.variables);
  curvature = weighted_square(measured, Column::Ones(measured.rows())) +
              weighted_square(to_coordinates, Column::Constant(to_coordinates.rows(), kLeastInformation));
  const Sparse fixed = matrix_of(information.fixed, information.variables);
  curvature += weighted_square(fixed, kStiffness * precisions(fixed, curvature));
  const Column diagonal = precisions(to_coordinates, curvature);
  diagonal_.assign(diagonal.begin(), diagonal.end());
  factor.analyzePattern(curvature);
}

Metric::Metric(Metric&&) noexcept = default;
Metric& Metric::operator=(Metric&&) noexcept = default;
Metric::~Metric() = default;

void Metric::hold(std::vector<bool> held, double damping) {
  held_ = std::move(held);
  auto& [to_coordinates, curvature, factor] = *matrices_;
  Column added(to_coordinates.rows());
  for (int place = 0; place < added.size(); ++place)
    added[place] = held_[place] ? kStiffness * diagonal_[place] : damping;
  const Sparse whole = curvature + weighted_square(to_coordinates, added);
  // Rounding can leave the matrix short of positive. Doubling its diagonal would always make up for that.
  for (const double shift : {1e-13, 1e-10, 1e-7, 1e-4, 1.0}) {
    factor.setShift(shift, 1 + shift).factorize(whole);
    if (factor.info() == Eigen::Success) return;
  }
  throw std::logic_error("the guess at a fit's curvature is not positive");
}

Vector Metric::standard_slopes(std::span<const double> gradient) const {
  Column free = column_of(gradient);
  for (int place = 0; place < free.size(); ++place) free[place] = held_[place] ? 0 : free[place];
  Column slopes = matrices_->factor.permutationP() * Column(matrices_->to_coordinates.transpose() * free);
  matrices_->factor.matrixL().solveInPlace(slopes);
  return {slopes.begin(), slopes.end()};
}

Vector Metric::step_of(std::span<const double> standard) const {
  Column changes = column_of(standard);
  matrices_->factor.matrixU().solveInPlace(changes);
  Column step = matrices_->to_coordinates * Column(matrices_->factor.permutationPinv() * changes);
  for (int place = 0; place < step.size(); ++place) step[place] = held_[place] ? 0 : step[place];
  return {step.begin(), step.end()};
}

}  // namespace codonbayes
