#pragma once

#include <span>
#include <string>
#include <vector>

#include "codonbayes/numeric/random.hpp"
#include "codonbayes/parameters/omega_model.hpp"

namespace codonbayes {

/// A declared prior, on the coordinate that the sampler moves: the logarithm of the value, unless that can be negative.
class ScalarPrior {
 public:
  ScalarPrior(BoundedParameter parameter, const Settings& settings);

  [[nodiscard]] const BoundedParameter& parameter() const { return parameter_; }
  [[nodiscard]] double value(double coordinate) const;
  [[nodiscard]] double coordinate(double value) const;
  [[nodiscard]] double log_density(double coordinate) const;
  [[nodiscard]] double draw(Stream& stream) const;
  /// Within the range, and about as far from this value as chains should start from each other.
  [[nodiscard]] double start_near(double value, Stream& stream) const;

 private:
  [[nodiscard]] bool is(Prior::Law law) const { return parameter_.prior.law == law; }
  template <typename Draw>
  [[nodiscard]] double first_in_range(const Draw& draw) const;

  BoundedParameter parameter_;  ///< With the numbers of its prior filled in.
  double share_above_one_ = 0;
};

/// The prior of those parameters of a list that are not fixed. A point holds the scalars' coordinates, and then the log
/// ratios of the shares to the first. Whatever follows these is left alone.
///
/// Classes of sites that could change places are kept in the order of their omegas.
class ParameterPrior {
 public:
  /// The shares have a symmetric Dirichlet prior of this shape.
  ParameterPrior(const ParameterList& list, const Arrays& fixed, const Settings& settings, double share_shape);

  [[nodiscard]] std::size_t size() const { return scalars_.size() + (shares_.empty() ? 0 : shares_.size() - 1); }
  /// Writes the fixed values too.
  void decode(const Point& point, NamedValues& values) const;
  [[nodiscard]] double log_density(const Point& point) const;
  [[nodiscard]] Point draw(Stream& stream) const;
  /// What `values` lacks takes its declared start.
  [[nodiscard]] Point start_near(const NamedValues& values, Stream& stream) const;

  /// Whether some classes can take each other's sites, which gives the posterior several modes.
  [[nodiscard]] bool has_rival_classes() const { return classes_.size() > 1; }

  // Symmetric proposals. Each returns false if the list gives it nothing to change.

  /// Moves the log ratio of two shares, and keeps their sum.
  bool transfer(Point& point, double step, Stream& stream) const;
  /// Takes the omega of positive selection as far as from 1 to a clear excess, often with a transfer of shares.
  bool jump_selection(Point& point, Stream& stream) const;
  /// Shuffles the shares and the levels of omega among the classes. One whose omega differs between branches keeps the
  /// ratios of its own.
  bool shuffle_classes(Point& point, Stream& stream) const;

 private:
  /// The share `pi` with `omegai`, or with all `omegai_...`, if they are free and have the usual prior.
  struct FreeClass {
    std::size_t share;
    std::vector<std::size_t> omegas;
  };

  [[nodiscard]] std::vector<double> log_shares(const Point& point) const;
  void set_log_shares(std::span<const double> logs, Point& point) const;
  [[nodiscard]] bool is_in_order(const Point& point) const;

  NamedValues fixed_;
  std::vector<ScalarPrior> scalars_;
  std::vector<NamedValue> shares_;
  double free_share_ = 1;
  double share_shape_;
  std::vector<FreeClass> classes_;
};

}  // namespace codonbayes
