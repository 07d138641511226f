#pragma once

#include <string>
#include <vector>

#include "codonbayes/blocks/omega_model.hpp"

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

 private:
  std::vector<std::string> names_;
  NamedValues fixed_;
  std::vector<BoundedParameter> scalars_;
  std::vector<NamedValue> shares_;
  double free_share_ = 1;
  std::vector<Interval> bounds_;
};

}  // namespace codonbayes
