#include "parameter_prior.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "codonbayes/numeric/special.hpp"

namespace codonbayes {
namespace {

using Law = Prior::Law;

constexpr double kImpossible = -std::numeric_limits<double>::infinity();
constexpr double kSpreadOfStarts = 0.4;
/// An omega of exactly 1 has all negative coordinates. Their spread does not change the prior of omega, only how
/// easily steps pass between 1 and the values just above it.
constexpr double kSpreadAtOne = 0.3;

double half_normal_log_density(double value, double deviation) {
  return -value * value / (2 * deviation * deviation) - std::log(deviation);
}

}  // namespace

ScalarPrior::ScalarPrior(BoundedParameter parameter, const Settings& settings) : parameter_(std::move(parameter)) {
  const auto setting = [&](const char* name) { return std::get<double>(settings.at(name)); };
  Prior& prior = parameter_.prior;
  if (is(Law::kOmega)) prior = {Law::kOmega, setting("prior-omega-median"), setting("prior-omega-log-sd")};
  if (is(Law::kSelection)) {
    prior.deviation = setting("prior-selection-sd");
    share_above_one_ = setting("prior-selection-probability");
  } else {
    prior.median = coordinate(prior.median);
  }
}

double ScalarPrior::value(double coordinate) const {
  if (is(Law::kNormal)) return coordinate;
  return std::exp(is(Law::kSelection) ? std::max(0.0, coordinate) : coordinate);
}

double ScalarPrior::coordinate(double value) const { return is(Law::kNormal) ? value : std::log(value); }

double ScalarPrior::log_density(double coordinate) const {
  const double at = value(coordinate);
  if (at < parameter_.range.lower || at > parameter_.range.upper) return kImpossible;
  const auto [law, centre, deviation] = parameter_.prior;
  if (law != Law::kSelection) return -std::pow((coordinate - centre) / deviation, 2) / 2;
  if (coordinate <= 0) return std::log(1 - share_above_one_) + half_normal_log_density(coordinate, kSpreadAtOne);
  return std::log(share_above_one_) + half_normal_log_density(at - 1, deviation) + coordinate;
}

template <typename Draw>
double ScalarPrior::first_in_range(const Draw& draw) const {
  for (;;) {
    const double coordinate = draw();
    if (log_density(coordinate) > kImpossible) return coordinate;
  }
}

double ScalarPrior::draw(Stream& stream) const {
  const Prior& prior = parameter_.prior;
  return first_in_range([&] {
    const double deviate = stream.normal();
    if (!is(Law::kSelection)) return prior.median + prior.deviation * deviate;
    return stream.uniform() < share_above_one_ ? std::log1p(prior.deviation * std::abs(deviate))
                                               : -kSpreadAtOne * std::abs(deviate);
  });
}

double ScalarPrior::start_near(double value, Stream& stream) const {
  return first_in_range([&] { return coordinate(value) + kSpreadOfStarts * stream.normal(); });
}

ParameterPrior::ParameterPrior(const ParameterList& list, const Arrays& fixed, const Settings& settings,
                               double share_shape)
    : share_shape_(share_shape) {
  const auto take_fixed = [&](const std::string& name) {
    if (fixed.contains(name)) fixed_[name] = fixed.at(name).front();
    return fixed.contains(name);
  };
  for (const BoundedParameter& parameter : list.scalars) {
    if (!take_fixed(parameter.name)) scalars_.emplace_back(parameter, settings);
  }
  for (const NamedValue& share : list.shares) {
    if (take_fixed(share.name)) {
      free_share_ = std::max(0.0, free_share_ - fixed_.at(share.name));
      continue;
    }
    const auto is_of_class = [name = "omega" + share.name.substr(1)](const std::string& other) {
      return other == name || other.starts_with(name + '_');
    };
    FreeClass one{shares_.size(), {}};
    shares_.push_back(share);
    for (std::size_t place = 0; place < scalars_.size(); ++place) {
      const BoundedParameter& parameter = scalars_[place].parameter();
      if (parameter.prior.law == Law::kOmega && is_of_class(parameter.name)) one.omegas.push_back(place);
    }
    if (!one.omegas.empty() && std::ranges::none_of(fixed_, is_of_class, &NamedValues::value_type::first))
      classes_.push_back(std::move(one));
  }
}

std::vector<double> ParameterPrior::log_shares(const Point& point) const {
  std::vector<double> logs(shares_.size());
  if (logs.empty()) return logs;
  std::copy_n(point.data() + scalars_.size(), logs.size() - 1, logs.begin() + 1);
  const double total = log_sum_exp(logs);
  for (double& log : logs) log -= total;
  return logs;
}

void ParameterPrior::set_log_shares(std::span<const double> logs, Point& point) const {
  for (std::size_t share = 1; share < logs.size(); ++share) point[scalars_.size() + share - 1] = logs[share] - logs[0];
}

bool ParameterPrior::is_in_order(const Point& point) const {
  double last = kImpossible;
  for (const FreeClass& one : classes_) {
    if (one.omegas.size() > 1) continue;
    if (point[one.omegas[0]] < last) return false;
    last = point[one.omegas[0]];
  }
  return true;
}

void ParameterPrior::decode(const Point& point, NamedValues& values) const {
  for (const auto& [name, value] : fixed_) values[name] = value;
  for (std::size_t place = 0; place < scalars_.size(); ++place)
    values[scalars_[place].parameter().name] = scalars_[place].value(point[place]);
  const std::vector<double> logs = log_shares(point);
  for (std::size_t share = 0; share < logs.size(); ++share)
    values[shares_[share].name] = free_share_ * std::exp(logs[share]);
}

double ParameterPrior::log_density(const Point& point) const {
  if (!is_in_order(point)) return kImpossible;
  double density = 0;
  for (std::size_t place = 0; place < scalars_.size(); ++place) density += scalars_[place].log_density(point[place]);
  for (const double log : log_shares(point)) density += share_shape_ * log;
  return density;
}

Point ParameterPrior::draw(Stream& stream) const {
  Point point(size());
  do {
    for (std::size_t place = 0; place < scalars_.size(); ++place) point[place] = scalars_[place].draw(stream);
  } while (!is_in_order(point));
  std::vector<double> logs(shares_.size());
  for (double& log : logs) log = stream.log_gamma(share_shape_);
  set_log_shares(logs, point);
  return point;
}

Point ParameterPrior::start_near(const NamedValues& values, Stream& stream) const {
  const auto start_of = [&](const std::string& name, double declared) {
    return values.contains(name) ? values.at(name) : declared;
  };
  Point point(size());
  do {
    for (std::size_t place = 0; place < scalars_.size(); ++place) {
      const BoundedParameter& parameter = scalars_[place].parameter();
      point[place] = scalars_[place].start_near(start_of(parameter.name, parameter.start), stream);
    }
  } while (!is_in_order(point));
  std::vector<double> logs;
  for (const auto& [name, declared] : shares_)
    logs.push_back(std::log(start_of(name, declared)) + kSpreadOfStarts * stream.normal());
  set_log_shares(logs, point);
  return point;
}

bool ParameterPrior::transfer(Point& point, double step, Stream& stream) const {
  const int count = static_cast<int>(shares_.size());
  if (count < 3) return false;
  const int first = stream.below(count);
  const int second = (first + 1 + stream.below(count - 1)) % count;
  std::vector<double> logs = log_shares(point);
  const double sum = log_sum_exp(std::array{logs[first], logs[second]});
  logs[first] += step;
  const double excess = log_sum_exp(std::array{logs[first], logs[second]}) - sum;
  logs[first] -= excess;
  logs[second] -= excess;
  set_log_shares(logs, point);
  return true;
}

bool ParameterPrior::jump_selection(Point& point, Stream& stream) const {
  const auto found =
      std::ranges::find(scalars_, Law::kSelection, [](const auto& one) { return one.parameter().prior.law; });
  if (found == scalars_.end()) return false;
  point[found - scalars_.begin()] += 1.2 * stream.normal();
  if (stream.uniform() < 0.5) transfer(point, 1.5 * stream.normal(), stream);
  return true;
}

bool ParameterPrior::shuffle_classes(Point& point, Stream& stream) const {
  // Among classes of one omega each, the order allows no change.
  if (classes_.size() < 2 || std::ranges::all_of(classes_, [](const FreeClass& one) { return one.omegas.size() == 1; }))
    return false;
  std::vector<FreeClass> sources = classes_;
  for (int left = static_cast<int>(sources.size()); left > 1; --left)
    std::swap(sources[left - 1], sources[stream.below(left)]);

  const Point old = point;
  const std::vector<double> old_logs = log_shares(old);
  std::vector<double> logs = old_logs;
  for (std::size_t one = 0; one < classes_.size(); ++one) {
    const auto& [share, omegas] = classes_[one];
    logs[share] = old_logs[sources[one].share];
    for (const std::size_t place : omegas) point[place] += old[sources[one].omegas[0]] - old[omegas[0]];
  }
  set_log_shares(logs, point);
  return true;
}

}  // namespace codonbayes
