#pragma once

#include <span>
#include <string>
#include <vector>

#include "codonbayes/blocks/declarations.hpp"
#include "codonbayes/core/option.hpp"
#include "codonbayes/numeric/random.hpp"

namespace codonbayes {

/// The covariance of a Brownian process, per unit of time. It is inverse Wishart given a diagonal scale matrix, whose
/// own prior decides the law: gamma for that of Huang and Wand (2013), or log-uniform for BayesCode's.
class Covariance {
 public:
  /// All matrices are row-major.
  struct Matrices {
    std::vector<double> covariance;
    std::vector<double> precision;
    double log_determinant = 0;
  };

  [[nodiscard]] static std::vector<Option> options();

  /// `units` gives for each dimension the standard deviation that counts as 1 in the prior.
  Covariance(Declarations& declared, const Settings& settings, const std::vector<std::string>& names,
             std::vector<double> units);

  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] bool is_free() const { return is_free_; }
  [[nodiscard]] double variance(int i) const { return matrices_.covariance[i * size_ + i]; }
  [[nodiscard]] double precision(int i, int j) const { return matrices_.precision[i * size_ + j]; }
  /// A draw of the change over one unit of time, given its elements that are not NaN in `known`.
  [[nodiscard]] std::vector<double> draw_change(std::span<const double> known, Stream& stream) const;

  void start(Stream& stream);
  void draw_from_prior(Stream& stream);
  /// `scatter` is the sum over `changes` branches of the outer product of the change, over the duration.
  void update(std::span<const double> scatter, int changes, Stream& stream);

  /// Becomes the covariance of the process in which dimension `target` gains `amount` times dimension `source`. Returns
  /// the log ratio of the prior densities, with the Jacobian.
  [[nodiscard]] double shear(int target, int source, double amount);
  /// Undoes the last `shear`.
  void undo() { matrices_ = before_shear_; }

 private:
  /// False unless the covariance is positive definite.
  bool invert();
  [[nodiscard]] double log_prior() const;
  void draw_inverse_wishart(std::span<const double> scatter, int changes, Stream& stream);
  /// The scale of a dimension is gamma of this shape and rate, within bounds.
  [[nodiscard]] double scale_shape() const { return is_log_uniform_ ? 0 : 0.5; }
  [[nodiscard]] double scale_rate(int i) const;

  int size_;
  bool is_log_uniform_;
  bool has_one_scale_;
  double degrees_of_freedom_;
  std::vector<double> units_;
  std::vector<double> scales_;
  Matrices matrices_;
  Matrices before_shear_;
  bool is_free_;
};

}  // namespace codonbayes
