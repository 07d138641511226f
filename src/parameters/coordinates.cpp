#include "codonbayes/parameters/coordinates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "codonbayes/core/error.hpp"

namespace codonbayes {
namespace {

constexpr double kFractionOffset = 0.003;
constexpr double kLeastFraction = 1e-9;
/// Room for shares that were rounded to six digits.
constexpr double kSumTolerance = 1e-5;

Stretch stretch_of(const BoundedParameter& parameter) { return {parameter.knee, parameter.knee / 30}; }

double coordinate_of(const BoundedParameter& parameter, double value) {
  value = std::clamp(value, parameter.range.lower, parameter.range.upper);
  return parameter.range.lower < 0 ? value : stretch_of(parameter).coordinate(value);
}

double value_or(const NamedValues& values, const std::string& name, double otherwise) {
  return values.contains(name) ? values.at(name) : otherwise;
}

}  // namespace

double angle_of(double fraction) {
  return 2 * std::asin(std::sqrt((std::clamp(fraction, kLeastFraction, 1 - kLeastFraction) + kFractionOffset) /
                                 (1 + 2 * kFractionOffset)));
}

double fraction_at(double angle) {
  return std::pow(std::sin(angle / 2), 2) * (1 + 2 * kFractionOffset) - kFractionOffset;
}

double fraction_slope(double angle) { return std::sin(angle) * (0.5 + kFractionOffset); }

std::pair<Point, Point> either_side(std::span<const double> point, std::span<const Interval> bounds, std::size_t place,
                                    double step) {
  std::pair sides{Point(point.begin(), point.end()), Point(point.begin(), point.end())};
  sides.first[place] = std::max(point[place] - step, bounds[place].lower);
  sides.second[place] = std::min(point[place] + step, bounds[place].upper);
  return sides;
}

void refuse_unknown_parameter(const std::string& name, std::span<const std::string> known) {
  throw InputError({"--set " + name}, fmt::format("this analysis has no parameter '{}' to fix", name),
                   known.empty() ? "leave it out" : fmt::format("choose from {}", fmt::join(known, ", ")));
}

double Stretch::coordinate(double value) const { return 2 * std::asinh(std::sqrt((value + offset) / knee)); }
double Stretch::value(double coordinate) const { return knee * std::pow(std::sinh(coordinate / 2), 2) - offset; }
double Stretch::slope(double coordinate) const { return knee * std::sinh(coordinate) / 2; }

Coordinates::Coordinates(const ParameterList& list, const Arrays& fixed) {
  const auto take_fixed = [&](const std::string& name, Interval range) {
    names_.push_back(name);
    if (!fixed.contains(name)) return false;
    const std::vector<double>& given = fixed.at(name);
    if (given.size() != 1 || given[0] < range.lower || given[0] > range.upper) {
      throw InputError({"--set " + name}, fmt::format("{} cannot be {}", name, fmt::join(given, ",")),
                       fmt::format("give one number from {} to {}", range.lower, range.upper));
    }
    fixed_[name] = given[0];
    return true;
  };
  for (const NamedValue& share : list.shares) {
    if (take_fixed(share.name, {0, 1})) {
      free_share_ -= fixed_.at(share.name);
    } else {
      shares_.push_back(share);
    }
  }
  if (!fixed_.empty() && (free_share_ < -kSumTolerance || (shares_.empty() && free_share_ > kSumTolerance))) {
    throw InputError({"--set"}, fmt::format("{} must sum to 1", fmt::join(names_, ", ")),
                     "leave the last out, and it takes the rest");
  }
  free_share_ = std::max(free_share_, 0.0);
  if (!shares_.empty()) bounds_.assign(shares_.size() - 1, {angle_of(0), angle_of(1)});

  for (const BoundedParameter& parameter : list.scalars) {
    if (take_fixed(parameter.name, parameter.range)) continue;
    scalars_.push_back(parameter);
    bounds_.push_back(
        {coordinate_of(parameter, parameter.range.lower), coordinate_of(parameter, parameter.range.upper)});
  }
}

std::vector<std::string> Coordinates::free_names() const {
  std::vector<std::string> names;
  for (std::size_t share = 1; share < shares_.size(); ++share) names.push_back(shares_[share - 1].name);
  for (const BoundedParameter& parameter : scalars_) names.push_back(parameter.name);
  return names;
}

// Each share but the first is a fraction of the sum of itself and those before it.

void Coordinates::encode(const NamedValues& values, Point& point) const {
  double sum = 0;
  for (const NamedValue& share : shares_) {
    const double value = value_or(values, share.name, share.value);
    sum += value;
    if (&share != shares_.data()) point.push_back(angle_of(sum > 0 ? value / sum : 0));
  }
  for (const BoundedParameter& parameter : scalars_)
    point.push_back(coordinate_of(parameter, value_or(values, parameter.name, parameter.start)));
}

NamedValues Coordinates::decode(std::span<const double> point) const {
  NamedValues values;
  decode(point, values);
  return values;
}

void Coordinates::decode(std::span<const double> point, NamedValues& values) const {
  for (const auto& [name, value] : fixed_) values[name] = value;
  decode_shares(point, values);
  for (std::size_t place = size() - scalars_.size(); place < size(); ++place) decode_one(point, place, values);
}

void Coordinates::decode_shares(std::span<const double> point, NamedValues& values) const {
  double left = free_share_;
  for (std::size_t share = shares_.size(); share-- > 0;) {
    left -= values[shares_[share].name] = share == 0 ? left : left * fraction_at(point[share - 1]);
  }
}

void Coordinates::decode_one(std::span<const double> point, std::size_t place, NamedValues& values) const {
  if (place < size() - scalars_.size()) return decode_shares(point, values);
  const BoundedParameter& parameter = scalars_[place - (size() - scalars_.size())];
  const auto [lower, upper] = parameter.range;
  // Bounds come back exactly, so that an omega held at 1 does not count as above it.
  double value = lower < 0 ? point[place] : stretch_of(parameter).value(point[place]);
  if (value < lower + 1e-11) value = lower;
  if (value > upper * (1 - 1e-11)) value = upper;
  values[parameter.name] = value;
}

}  // namespace codonbayes
