#include "covariance.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "codonbayes/core/error.hpp"

namespace codonbayes {
namespace {

using Eigen::MatrixXd;

constexpr double kHalfTDegrees = 2;
constexpr double kLargestLogUniformScale = 1e5;  // And the smallest is its inverse.

// The matrices are symmetric, so the order of storage does not matter.
Eigen::Map<MatrixXd> as_matrix(std::vector<double>& values, int size) { return {values.data(), size, size}; }
Eigen::Map<const MatrixXd> as_matrix(std::span<const double> values, int size) { return {values.data(), size, size}; }

/// Divides by the square roots of the diagonal, and multiplies the rest by `sign`.
std::vector<double> standardised(std::vector<double> matrix, int size, double sign) {
  const Eigen::VectorXd deviations = as_matrix(matrix, size).diagonal().cwiseSqrt();
  for (int i = 0; i < size; ++i) {
    for (int j = 0; j <= i; ++j) {
      matrix[i * size + j] = matrix[j * size + i] =
          i == j ? 1 : sign * matrix[i * size + j] / (deviations[i] * deviations[j]);
    }
  }
  return matrix;
}

}  // namespace

std::vector<Option> Covariance::options() {
  return {
      {"prior-deviation-scale", 1.0, "scale of the half-t prior on each Brownian standard deviation from root to tip",
       1e-3, 10},
      {"prior-bayescode-covariance", false, "use BayesCode's prior instead: inverse Wishart with log-uniform scales"},
      {"prior-wishart-extra-degrees", 0L, "its degrees of freedom beyond the number of dimensions", 0, 1e6},
      {"prior-wishart-one-scale", false, "give it one scale for all dimensions"},
      {"record-covariance-scales", false, "keep the scales of the covariance's prior with the draws"},
  };
}

Covariance::Covariance(Declarations& declared, const Settings& settings, const std::vector<std::string>& names,
                       std::vector<double> units)
    : size_(static_cast<int>(names.size())),
      is_log_uniform_(std::get<bool>(settings.at("prior-bayescode-covariance"))),
      has_one_scale_(std::get<bool>(settings.at("prior-wishart-one-scale"))),
      degrees_of_freedom_(size_ + (is_log_uniform_
                                       ? static_cast<double>(std::get<long>(settings.at("prior-wishart-extra-degrees")))
                                       : kHalfTDegrees - 1)),
      units_(std::move(units)),
      scales_(size_, 1),
      matrices_{std::vector<double>(names.size() * names.size()), std::vector<double>(names.size() * names.size())} {
  if (is_log_uniform_)
    refuse_changed(settings, options(), "prior-deviation-", "has no effect on BayesCode's prior",
                   "leave out --prior-bayescode-covariance");
  else
    refuse_changed(settings, options(), "prior-wishart-", "is for BayesCode's prior",
                   "add --prior-bayescode-covariance");
  for (double& unit : units_) unit *= std::get<double>(settings.at("prior-deviation-scale"));
  auto covariance = as_matrix(matrices_.covariance, size_);
  covariance.setIdentity();

  const std::vector<std::string> dimensions{"process", "process_2"};
  for (const std::string& dimension : dimensions) declared.dimension(dimension, names);
  is_free_ = declared.parameter(
      {"covariance", "covariance of the Brownian process from root to tip", "", dimensions, Monitor::kSupporting},
      matrices_.covariance, Domain::kReal);
  if (covariance != covariance.transpose() || !invert()) {
    throw InputError({"--set covariance"}, "this is not a symmetric, positive definite matrix",
                     "give it row by row, with positive variances and correlations that are possible together");
  }
  declared.hidden("covariance_scales", scales_);
  if (std::get<bool>(settings.at("record-covariance-scales")))
    declared.derived({"covariance_scale", "scale of the inverse Wishart prior", "", {"process"}},
                     [this] { return scales_; });
  declared.on_restore([this] { invert(); });
  declared.derived({"correlation", "correlation of the Brownian changes", "", dimensions, Monitor::kHeadline, "",
                    "correlations", "correlation"},
                   [this] { return standardised(matrices_.covariance, size_, 1); });
  declared.derived({"partial_correlation", "their correlation given the changes of all the others", "", dimensions,
                    Monitor::kSupporting, "", "correlations", "partial_correlation"},
                   [this] { return standardised(matrices_.precision, size_, -1); });
}

bool Covariance::invert() {
  const Eigen::LLT<MatrixXd> factor(as_matrix(matrices_.covariance, size_));
  if (factor.info() != Eigen::Success) return false;
  as_matrix(matrices_.precision, size_) = factor.solve(MatrixXd::Identity(size_, size_));
  matrices_.log_determinant = 2 * factor.matrixLLT().diagonal().array().log().sum();
  return std::isfinite(matrices_.log_determinant);
}

double Covariance::scale_rate(int i) const {
  return is_log_uniform_ ? 0 : 1 / (2 * kHalfTDegrees * units_[i] * units_[i]);
}

double Covariance::log_prior() const {
  double density = -(degrees_of_freedom_ + size_ + 1) / 2 * matrices_.log_determinant;
  for (int i = 0; i < size_; ++i) density -= scales_[i] * precision(i, i) / 2;
  return density;
}

std::vector<double> Covariance::draw_change(std::span<const double> known, Stream& stream) const {
  Eigen::VectorXd normals(size_);
  for (double& normal : normals) normal = stream.normal();
  MatrixXd covariance = as_matrix(matrices_.covariance, size_);
  Eigen::VectorXd change = MatrixXd(covariance.llt().matrixL()) * normals;
  for (int i = 0; i < size_; ++i) {
    if (std::isnan(known[i])) continue;
    const Eigen::VectorXd slopes = covariance.col(i) / covariance(i, i);
    change += slopes * (known[i] - change[i]);
    covariance -= slopes * covariance.row(i).eval();
  }
  return {change.begin(), change.end()};
}

// With the scale matrix L L' and Bartlett's triangular A, the precision L'^-1 A A' L^-1 is Wishart.
void Covariance::draw_inverse_wishart(std::span<const double> scatter, int changes, Stream& stream) {
  MatrixXd scale = as_matrix(scatter, size_);
  MatrixXd bartlett = MatrixXd::Zero(size_, size_);
  for (int i = 0; i < size_; ++i) {
    scale(i, i) += scales_[i];
    bartlett(i, i) = std::sqrt(2 * stream.gamma((degrees_of_freedom_ + changes - i) / 2));
    for (int j = 0; j < i; ++j) bartlett(i, j) = stream.normal();
  }
  const MatrixXd root = bartlett.triangularView<Eigen::Lower>().solve(MatrixXd(scale.llt().matrixU()));
  const MatrixXd covariance = root.transpose() * root;
  before_shear_ = matrices_;
  as_matrix(matrices_.covariance, size_) = (covariance + covariance.transpose()) / 2;
  if (!invert()) undo();  // Singular to within rounding.
}

void Covariance::start(Stream& stream) {
  if (!is_free_) return;
  for (int i = 0; i < size_; ++i) {
    scales_[i] = matrices_.covariance[i * size_ + i] = 0.2 * units_[i] * units_[i] * std::exp(stream.normal());
    if (is_log_uniform_) scales_[i] = 1;
  }
  invert();
}

void Covariance::draw_from_prior(Stream& stream) {
  if (!is_free_) return;
  for (int i = 0; i < size_; ++i) {
    scales_[i] = is_log_uniform_ ? std::pow(kLargestLogUniformScale, 2 * stream.uniform() - 1)
                                 : stream.gamma(scale_shape()) / scale_rate(i);
  }
  if (has_one_scale_) std::ranges::fill(scales_, double{scales_[0]});
  draw_inverse_wishart(std::vector<double>(matrices_.covariance.size()), 0, stream);
}

void Covariance::update(std::span<const double> scatter, int changes, Stream& stream) {
  if (!is_free_) return;
  const int sharing = has_one_scale_ ? size_ : 1;
  for (int first = 0; first < size_; first += sharing) {
    double rate = scale_rate(first);
    for (int i = first; i < first + sharing; ++i) rate += precision(i, i) / 2;
    const double scale = stream.gamma(scale_shape() + sharing * degrees_of_freedom_ / 2) / rate;
    if (!is_log_uniform_ || std::abs(std::log(scale)) < std::log(kLargestLogUniformScale))
      std::fill_n(scales_.begin() + first, sharing, scale);
  }
  draw_inverse_wishart(scatter, changes, stream);
}

double Covariance::shear(int target, int source, double amount) {
  before_shear_ = matrices_;
  const double old_density = log_prior();
  auto covariance = as_matrix(matrices_.covariance, size_);
  covariance.row(target) += amount * covariance.row(source).eval();
  covariance.col(target) += amount * covariance.col(source).eval();
  if (!invert()) return -INFINITY;
  return log_prior() - old_density + (target == source ? (size_ + 1) * std::log1p(amount) : 0);
}

}  // namespace codonbayes
