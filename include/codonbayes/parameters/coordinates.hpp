#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "codonbayes/parameters/omega_model.hpp"

namespace codonbayes {

/// A scale on which the information about a value is nearly constant: its square root up to the knee, as for the mean
/// of a count, and its logarithm beyond. The offset keeps the slope at 0 from vanishing, which would hold a fit there.
struct Stretch {
  double knee;
  double offset;

  [[nodiscard]] double coordinate(double value) const;
  [[nodiscard]] double value(double coordinate) const;
  [[nodiscard]] double slope(double coordinate) const;
};

// A fraction goes by its angle, on which the information is constant, and with an offset as in Stretch.
[[nodiscard]] double angle_of(double fraction);
[[nodiscard]] double fraction_at(double angle);
[[nodiscard]] double fraction_slope(double angle);

/// The points a step below and above along one coordinate, within the bounds.
[[nodiscard]] std::pair<Point, Point> either_side(std::span<const double> point, std::span<const Interval> bounds,
                                                  std::size_t place, double step);

/// Throws InputError for a fixed value that is none of the `known` parameters.
[[noreturn]] void refuse_unknown_parameter(const std::string& name, std::span<const std::string> known);

/// Maps the parameters of a list that are not fixed to a box.
class Coordinates {
 public:
  /// Takes those of the fixed values that the list has. Throws InputError if they are out of range.
  Coordinates(const ParameterList& list, const Arrays& fixed);

  [[nodiscard]] const std::vector<Interval>& bounds() const { return bounds_; }
  [[nodiscard]] std::size_t size() const { return bounds_.size(); }
  /// Of all parameters, in the order of their reports.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  /// One for each coordinate: the parameters that have to be fixed to leave none free.
  [[nodiscard]] std::vector<std::string> free_names() const;

  /// Appends to `point`.
  void encode(const NamedValues& values, Point& point) const;
  [[nodiscard]] NamedValues decode(std::span<const double> point) const;
  /// Adds to `values`, or replaces them.
  void decode(std::span<const double> point, NamedValues& values) const;
  /// Only those that depend on one coordinate.
  void decode_one(std::span<const double> point, std::size_t place, NamedValues& values) const;

 private:
  void decode_shares(std::span<const double> point, NamedValues& values) const;

  std::vector<std::string> names_;
  NamedValues fixed_;
  std::vector<BoundedParameter> scalars_;
  std::vector<NamedValue> shares_;
  double free_share_ = 1;
  std::vector<Interval> bounds_;
};

}  // namespace codonbayes
