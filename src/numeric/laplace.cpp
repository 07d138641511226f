#include "codonbayes/numeric/laplace.hpp"

#include <Eigen/Cholesky>
#include <cmath>

#include "codonbayes/numeric/moves.hpp"

namespace codonbayes {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

/// By finite differences, whose error only lowers the acceptance rate.
void differentiate(const LogDensityOfVector& log_density, std::span<double> at, VectorXd& gradient,
                   MatrixXd& precision) {
  constexpr double kStep = 1e-3;
  const auto stepped = [&](int i, double step) {
    const double saved = at[i];
    at[i] += step;
    const double density = log_density(at);
    at[i] = saved;
    return density;
  };
  const double centre = log_density(at);
  VectorXd ahead(gradient.size());
  for (int i = 0; i < gradient.size(); ++i) {
    ahead[i] = stepped(i, kStep);
    const double behind = stepped(i, -kStep);
    gradient[i] = (ahead[i] - behind) / (2 * kStep);
    precision(i, i) = (2 * centre - ahead[i] - behind) / (kStep * kStep);
    const double saved = at[i];
    at[i] += kStep;
    for (int j = 0; j < i; ++j) precision(i, j) = (ahead[i] + ahead[j] - centre - stepped(j, kStep)) / (kStep * kStep);
    at[i] = saved;
  }
}

}  // namespace

bool overrelax_about_mode(const LogDensityOfVector& log_density, std::vector<double> guess, std::span<double> values,
                          Stream& stream) {
  constexpr int kMostNewtonSteps = 10;
  constexpr double kLongestStep = 1;
  const auto size = std::ssize(values);
  Eigen::Map<VectorXd> mode(guess.data(), size);
  VectorXd gradient(size);
  MatrixXd precision(size, size);
  Eigen::LLT<MatrixXd> factor;
  for (int steps = 0;; ++steps) {
    differentiate(log_density, guess, gradient, precision);
    if (steps == kMostNewtonSteps || factor.compute(precision).info() != Eigen::Success) return false;
    const VectorXd step = factor.solve(gradient);
    mode += step / std::max(1.0, step.cwiseAbs().maxCoeff() / kLongestStep);
    if (step.dot(gradient) < 1) break;  // The step was under one standard deviation, so the next would be tiny.
  }

  Eigen::Map<VectorXd> current(values.data(), size);
  const VectorXd old_z = factor.matrixU() * (current - mode);
  const VectorXd z = old_z.unaryExpr([&](double old) { return overrelax_normal(old, stream); });
  const VectorXd proposed = mode + factor.matrixU().solve(z);
  const double log_ratio =
      log_density({proposed.data(), values.size()}) - log_density(values) + (z.squaredNorm() - old_z.squaredNorm()) / 2;
  if (stream.accept(log_ratio)) current = proposed;
  return true;
}

void factor_cholesky(std::span<double> matrix, int size) {
  Eigen::Map<MatrixXd> values(matrix.data(), size, size);
  values = Eigen::LLT<MatrixXd>(MatrixXd(values)).matrixLLT();
}

}  // namespace codonbayes
