// Clocks by maximum likelihood (Yoder and Yang 2000). A node's height is its age in substitutions at the background's
// rate. It lies a fraction of the way from its floor, the oldest calibrated node below it, to its parent.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "codonbayes/core/error.hpp"
#include "length_coordinates.hpp"

namespace codonbayes {
namespace {

/// The root has no branch above it to tell its age, so it cannot also fix the ratio of two rates.
void refuse_confounded_rates(const Tree& tree) {
  const int second = tree.subtree_ends()[1];
  std::array<std::set<int>, 2> sides;
  for (int node = 2; node < tree.size(); ++node) {
    if (node != second) sides.at(node < second ? 0 : 1).insert(tree.nodes[node].mark);
  }
  const auto is_below = [&](int stem) {
    return sides[0].contains(tree.nodes[stem].mark) || sides[1].contains(tree.nodes[stem].mark);
  };
  const bool linked = sides[0].empty() || sides[1].empty() ||
                      std::ranges::any_of(sides[0], [&](int mark) { return sides[1].contains(mark); });
  if (linked && is_below(1) && is_below(second)) return;
  throw InputError({"--clock"}, "these marks leave a rate confounded with the age of the root",
                   "give each branch at the root a rate that some other branch has, and both sides a rate in common, "
                   "or add an outgroup");
}

/// The coordinates are the rates, the height of the oldest calibration if there is one, and the nodes of free age.
class ClockCoordinates final : public LengthCoordinates {
 public:
  ClockCoordinates(const PartitionedData& data, Stretch stretch)
      : tree_(data.whole.tree),
        stretch_(stretch),
        rate_of_(tree_.size()),
        rates_(declare_rates(data), data.fixed_for_clock),
        floors_(tree_.size()),
        place_of_(tree_.size(), kHeld) {
    for (const auto& entry : data.fixed_for_clock) {
      if (std::ranges::count(rates_.names(), entry.first) == 0) refuse_unknown_parameter(entry.first, rates_.names());
    }
    std::vector<double> ages = take_calibrations(data.whole.calibrations);
    bounds_ = rates_.bounds();
    const Interval of_height{stretch_.coordinate(kLengthRange.lower), stretch_.coordinate(kLengthRange.upper)};
    if (oldest_age_ > 0) bounds_.push_back(of_height);
    for (int node = 0; node < tree_.size(); ++node) {
      if (tree_.is_tip(node) || ages[node] > 0) continue;
      place_of_[node] = static_cast<int>(bounds_.size());
      bounds_.push_back(node == 0 ? of_height : Interval{angle_of(0), angle_of(1)});
    }
  }

  [[nodiscard]] std::vector<Interval> bounds() const override { return bounds_; }

  void encode(const NamedValues& values, std::span<const double> lengths, Point& point) const override {
    Point own;
    rates_.encode(values, own);
    const std::vector<double> rates = rates_at(own);
    // A node's height is the mean over its tips.
    std::vector<double> heights(tree_.size());
    std::vector<double> tips(tree_.size());
    for (int node = tree_.size() - 1; node >= 0; --node) {
      tips[node] = std::max(tips[node], 1.0);
      heights[node] /= tips[node];
      if (node == 0) break;
      heights[parent(node)] += tips[node] * (heights[node] + lengths[node] / rates[rate_of_[node]]);
      tips[parent(node)] += tips[node];
    }
    const auto bounded = [](double height) { return std::clamp(height, kLengthRange.lower, kLengthRange.upper); };
    const double unit = oldest_age_ > 0 ? bounded(heights[oldest_node_]) : 0;
    if (oldest_age_ > 0) own.push_back(stretch_.coordinate(unit));
    for (int node = 0; node < tree_.size(); ++node) {
      const double floor = unit * floors_[node];
      const double room = node == 0 ? 0 : std::max(heights[parent(node)] - floor, 1e-300);
      if (place_of_[node] != kHeld) {
        // Lengths that are far from a clock can put a node above its parent. It starts well inside instead.
        const double fraction = (heights[node] - floor) / room;
        own.push_back(node == 0 ? stretch_.coordinate(bounded(heights[0] - floor))
                                : angle_of(fraction > 1 + 1e-6 ? 0.95 : fraction));
      }
      heights[node] = height_of(node, own, unit, heights);
    }
    point.insert(point.end(), own.begin(), own.end());
  }

  [[nodiscard]] std::vector<double> lengths(std::span<const double> point) const override {
    const std::vector<double> heights = heights_at(point);
    const std::vector<double> rates = rates_at(point);
    std::vector<double> lengths(tree_.size());
    for (int node = 1; node < tree_.size(); ++node)
      lengths[node] = rates[rate_of_[node]] * (heights[parent(node)] - heights[node]);
    return lengths;
  }

  void pull_back(std::span<const double> point, std::span<const double> by_length,
                 std::span<double> gradient) const override {
    const std::vector<double> heights = heights_at(point);
    const std::vector<double> rates = rates_at(point);
    const double unit = unit_at(point);
    std::vector<double> by_height(tree_.size());
    std::vector<double> by_rate(rates.size());
    double by_unit = 0;
    for (int node = tree_.size() - 1; node >= 0; --node) {
      const int place = place_of_[node];
      double fraction = 0;
      if (node > 0) {
        by_rate[rate_of_[node]] += by_length[node] * (heights[parent(node)] - heights[node]);
        by_height[node] -= by_length[node] * rates[rate_of_[node]];
        if (place != kHeld) {
          fraction = fraction_at(point[place]);
          gradient[place] =
              by_height[node] * (heights[parent(node)] - unit * floors_[node]) * fraction_slope(point[place]);
        }
        by_height[parent(node)] += by_length[node] * rates[rate_of_[node]] + by_height[node] * fraction;
      } else if (place != kHeld) {
        gradient[place] = by_height[0] * stretch_.slope(point[place]);
      }
      by_unit += by_height[node] * (1 - fraction) * floors_[node];
    }
    if (oldest_age_ > 0) gradient[rates_.size()] = by_unit * stretch_.slope(point[rates_.size()]);
    for (std::size_t place = 0; place < rates_.size(); ++place) gradient[place] = 0;
    const std::vector<Information::Form> slopes = rate_slopes(point);
    for (std::size_t one = 0; one < rates.size(); ++one) {
      for (const auto [place, slope] : slopes[one]) gradient[place] += by_rate[one] * slope;
    }
  }

  /// A fraction moves all the nodes below it, so the variables are the heights, of which a branch has only two.
  [[nodiscard]] Information information(std::span<const double> point) const override {
    const std::vector<double> heights = heights_at(point);
    const std::vector<double> rates = rates_at(point);
    const std::vector<Information::Form> slopes = rate_slopes(point);
    const int scale = static_cast<int>(point.size());
    const int of_unit = static_cast<int>(rates_.size());
    Information information{.variables = scale + 1};
    for (int place = 0; place < scale; ++place) information.coordinates.push_back({{place, 1}});
    const auto add_floor = [&](int node, double factor, Information::Form& form) {
      if (floors_[node] > 0) form.push_back({of_unit, factor * floors_[node]});
    };
    const auto add_height = [&](int node, double factor, Information::Form& form) {
      place_of_[node] == kHeld ? add_floor(node, factor, form) : form.push_back({place_of_[node], factor});
    };
    const auto stretched = [&](int place) -> Information::Form {
      const double slope = stretch_.slope(point[place]);
      return {{place, 1 / slope}, {scale, stretch_.value(point[place]) / slope}};
    };
    if (oldest_age_ > 0) information.coordinates[of_unit] = stretched(of_unit);
    if (const int place = place_of_[0]; place != kHeld) {
      information.coordinates[place] = stretched(place);
      add_floor(0, -1 / stretch_.slope(point[place]), information.coordinates[place]);
    }
    for (int node = 1; node < tree_.size(); ++node) {
      const double rate = rates[rate_of_[node]];
      const double duration = heights[parent(node)] - heights[node];
      const double length = rate * duration + 10 * stretch_.offset;
      const double precision = 1 / std::sqrt(length * (1 + length / stretch_.knee));
      Information::Form& branch = information.measured.emplace_back(slopes[rate_of_[node]]);
      for (Information::Term& term : branch) term.factor *= precision * duration;
      add_height(parent(node), precision * rate, branch);
      add_height(node, -precision * rate, branch);

      const int place = place_of_[node];
      if (place == kHeld) continue;
      const double room = heights[parent(node)] - unit_at(point) * floors_[node] + stretch_.offset / 100;
      const double by_height = 1 / (room * fraction_slope(point[place]));
      const double fraction = fraction_at(point[place]);
      Information::Form& own = information.coordinates[place] = {{place, by_height}};
      add_height(parent(node), -fraction * by_height, own);
      add_floor(node, (fraction - 1) * by_height, own);
    }
    return information;
  }

  [[nodiscard]] NamedValues values(std::span<const double> point) const override { return rates_.decode(point); }

  [[nodiscard]] std::vector<NamedValue> quantities(std::span<const double> point) const override {
    const std::vector<double> heights = heights_at(point);
    const std::vector<double> rates = rates_at(point);
    const double rate = oldest_age_ > 0 ? unit_at(point) / oldest_age_ : 1;
    std::vector<NamedValue> quantities{{"root_height", heights[0]}};
    if (oldest_age_ > 0) quantities.push_back({"clock_rate", rate});
    for (std::size_t one = 1; one < rates.size(); ++one) quantities.push_back({rates_.names()[one - 1], rates[one]});
    for (int node = 0; node < tree_.size(); ++node) {
      if (tree_.is_tip(node)) continue;
      const double age = place_of_[node] == kHeld ? oldest_age_ * floors_[node] : heights[node] / rate;
      quantities.push_back({"age_" + tree_.nodes[node].name, age});
    }
    return quantities;
  }

 private:
  static constexpr int kHeld = -1;

  [[nodiscard]] int parent(int node) const { return tree_.nodes[node].parent; }

  /// The lowest mark is the background, of rate 1.
  ParameterList declare_rates(const PartitionedData& data) {
    if (const int children = tree_.child_counts()[0]; children != 2) {
      throw InputError(
          {"tree"},
          fmt::format("the tree is unrooted: {} branches meet at its base, and a clock needs a root", children),
          "name the taxa on one side of the root with --outgroup TAXON[,TAXON], or give a rooted tree");
    }
    ParameterList list;
    if (data.clock != PartitionedData::Clock::kLocal) return list;
    std::map<int, int> classes;
    for (int node = 1; node < tree_.size(); ++node) classes[tree_.nodes[node].mark] = 0;
    if (classes.size() < 2) {
      throw InputError({"--clock"}, "a local clock needs classes of branches, and all are alike",
                       "mark some with #1 in the tree, or with --foreground or --foreground-clade");
    }
    if (data.whole.calibrations.size() < 2 && data.fixed_for_clock.empty()) refuse_confounded_rates(tree_);
    for (auto entry = std::next(classes.begin()); entry != classes.end(); ++entry) {
      list.scalars.push_back(
          {fmt::format("clock_rate_{}", entry->first), {1e-4, 999}, 1, {Prior::Law::kLogNormal, 1, 1}, 0.1});
      entry->second = static_cast<int>(list.scalars.size());
    }
    for (int node = 1; node < tree_.size(); ++node) rate_of_[node] = classes.at(tree_.nodes[node].mark);
    return list;
  }

  /// Returns the age of each node that is held, and otherwise 0.
  std::vector<double> take_calibrations(const std::vector<Calibration>& calibrations) {
    std::vector<double> ages(tree_.size());
    const auto refuse = [&](int node, const char* cause) {
      throw InputError({"--calibrations"},
                       fmt::format("a fit holds {} at the middle of its bounds, {}", tree_.nodes[node].name, cause),
                       "give narrow bounds around its age, or sample the ages with 'codonbayes run'");
    };
    for (const Calibration& calibration : calibrations) {
      if (calibration.lower == 0 || std::isinf(calibration.upper)) refuse(calibration.node, "and it has only one");
      ages[calibration.node] = (calibration.lower + calibration.upper) / 2;
      if (ages[calibration.node] <= oldest_age_) continue;
      oldest_age_ = ages[calibration.node];
      oldest_node_ = calibration.node;
    }
    for (int node = tree_.size() - 1; node >= 0 && oldest_age_ > 0; --node) {
      if (ages[node] > 0 && ages[node] / oldest_age_ <= floors_[node])
        refuse(node, "which is no older than a node below it");
      floors_[node] = std::max(floors_[node], ages[node] / oldest_age_);
      if (node > 0) floors_[parent(node)] = std::max(floors_[parent(node)], floors_[node]);
    }
    return ages;
  }

  [[nodiscard]] std::vector<double> rates_at(std::span<const double> point) const {
    const NamedValues values = rates_.decode(point);
    std::vector<double> rates{1};
    for (const std::string& name : rates_.names()) rates.push_back(values.at(name));
    return rates;
  }

  /// How each rate changes with the coordinates.
  [[nodiscard]] std::vector<Information::Form> rate_slopes(std::span<const double> point) const {
    std::vector<Information::Form> slopes(1 + rates_.names().size());
    for (std::size_t place = 0; place < rates_.size(); ++place) {
      const auto [below, above] = either_side(point.first(rates_.size()), bounds_, place, 1e-5);
      const std::vector<double> low = rates_at(below);
      const std::vector<double> high = rates_at(above);
      for (std::size_t one = 0; one < slopes.size(); ++one) {
        if (high[one] != low[one])
          slopes[one].push_back({static_cast<int>(place), (high[one] - low[one]) / (above[place] - below[place])});
      }
    }
    return slopes;
  }

  [[nodiscard]] double unit_at(std::span<const double> point) const {
    return oldest_age_ > 0 ? stretch_.value(point[rates_.size()]) : 0;
  }

  /// Given the parent's.
  [[nodiscard]] double height_of(int node, std::span<const double> point, double unit,
                                 std::span<const double> heights) const {
    const double floor = unit * floors_[node];
    if (place_of_[node] == kHeld) return floor;
    const double coordinate = point[place_of_[node]];
    return floor + (node == 0 ? stretch_.value(coordinate) : fraction_at(coordinate) * (heights[parent(node)] - floor));
  }

  [[nodiscard]] std::vector<double> heights_at(std::span<const double> point) const {
    std::vector<double> heights(tree_.size());
    const double unit = unit_at(point);
    for (int node = 0; node < tree_.size(); ++node) heights[node] = height_of(node, point, unit, heights);
    return heights;
  }

  Tree tree_;
  Stretch stretch_;
  std::vector<int> rate_of_;  ///< By node.
  Coordinates rates_;
  std::vector<double> floors_;  ///< By node, as a share of the oldest calibration.
  std::vector<int> place_of_;   ///< By node: its coordinate.
  double oldest_age_ = 0;
  int oldest_node_ = 0;
  std::vector<Interval> bounds_;
};

}  // namespace

std::unique_ptr<LengthCoordinates> clock_coordinates(const PartitionedData& data, Stretch stretch) {
  return std::make_unique<ClockCoordinates>(data, stretch);
}

}  // namespace codonbayes
