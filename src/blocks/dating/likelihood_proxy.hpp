#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "codonbayes/blocks/declarations.hpp"
#include "codonbayes/numeric/random.hpp"

namespace codonbayes {

/// A quadratic stand-in for a costly log-likelihood of positive coordinates, against which any reversible kernel can
/// run before one Metropolis test makes the result exact.
///
/// At a point x with gradient g, and for a fixed curvature H and a tether k, the stand-in at x + d is
/// (g + n) d - (1 + k) d H d / 2, where n is normal with covariance k H. Its linear coefficient in x + d is an
/// auxiliary variable (after Titsias and Papaspiliopoulos 2018), whose density at both ends enters the test. The test
/// passes always if the likelihood is quadratic with curvature H; a tighter tether makes up for a worse H by shorter
/// moves.
class LikelihoodProxy {
 public:
  /// Returns the log-likelihood at a point, and writes its gradient.
  using Likelihood = std::function<double(std::span<const double>, std::span<double>)>;

  /// Each coordinate lies between 0 and its ceiling. The first `lengths` are many and of one kind; each of the others
  /// may bear on all.
  LikelihoodProxy(Declarations& declared, const std::string& name, Likelihood likelihood, std::vector<double> ceilings,
                  int lengths, double first_curvature);

  [[nodiscard]] const std::vector<double>& point() const { return current_.point; }
  [[nodiscard]] double log_likelihood() const { return current_.log_likelihood; }
  [[nodiscard]] double proposed_log_likelihood() const { return proposed_.log_likelihood; }

  void start(std::vector<double> point, Stream& stream);
  /// Notes the current point of the warm-up.
  void observe(double weight);
  /// Measures the curvature about the points that were noted, with `modes` directions beside the diagonal and those of
  /// the other coordinates.
  void learn(int modes, Stream& stream);

  void begin(double tether, Stream& stream);
  /// Changes a coordinate on trial.
  void set(int coordinate, double value);
  /// What the changes on trial add to the stand-in.
  [[nodiscard]] double change() const;
  void settle(bool keep);
  /// Evaluates the likelihood where the kernel has ended, and returns the log ratio of the test.
  [[nodiscard]] double propose(std::vector<double> point);
  void accept();
  /// For a move that does without the stand-in: returns what the point gains in the exact log-likelihood.
  double evaluate(std::vector<double> point);
  /// Takes the point of such a move or, as warm-up may, a proposal that the test did not pass.
  void force();

 private:
  struct Evaluated {
    std::vector<double> point;
    std::vector<double> gradient;
    std::vector<double> noise;  ///< n, as standard normal variates.
    double log_likelihood = 0;
  };

  /// H to a power, times a vector of scaled coordinates.
  [[nodiscard]] std::vector<double> curved(std::vector<double> vector, double power) const;
  /// Minus half the difference between the gradients at the mean plus and minus a step.
  [[nodiscard]] std::vector<double> bend(std::span<const double> step) const;
  [[nodiscard]] double reach(int coordinate) const;
  void learn_diagonal(Stream& stream);
  void learn_modes(int rank, Stream& stream);

  Likelihood likelihood_;
  std::vector<double> ceilings_;
  int size_;
  int lengths_;
  Evaluated current_;
  Evaluated proposed_;
  std::vector<double> mean_;
  std::vector<double> variance_;

  // In coordinates multiplied by their scales, H is the identity but along a few orthonormal modes.
  std::vector<double> scales_;
  std::vector<double> excess_;  ///< Each mode's curvature, less 1.
  std::vector<double> modes_;   ///< By coordinate, and then by mode.

  double tether_ = 0;
  std::vector<double> pull_;   ///< g + n, scaled.
  std::vector<double> shift_;  ///< d, scaled.
  std::vector<double> along_modes_;
  std::vector<double> settled_along_modes_;
  std::vector<std::pair<int, double>> settled_shifts_;
  double diagonal_change_ = 0;
};

}  // namespace codonbayes
