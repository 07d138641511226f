#include "codonbayes/blocks/omega_objective.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "coordinates.hpp"
#include "empirical_bayes.hpp"
#include "omega_information.hpp"
#include "site_tests.hpp"

namespace codonbayes {
namespace {

constexpr Interval kLengthRange{1e-9, 50};
/// In substitutions per codon, where saturation sets in.
constexpr double kLengthKnee = 0.4;

void sort_classes(int count, NamedValues& values) {
  std::vector<std::pair<double, double>> classes;
  classes.reserve(count);
  for (int one = 0; one < count; ++one)
    classes.emplace_back(values.at(fmt::format("omega{}", one)), values.at(fmt::format("p{}", one)));
  std::ranges::sort(classes);
  for (int one = 0; one < count; ++one)
    std::tie(values[fmt::format("omega{}", one)], values[fmt::format("p{}", one)]) = classes[one];
}

/// A point holds the coordinates of the rates, then those of omega, then the lengths.
class OmegaObjective final : public Objective {
 public:
  explicit OmegaObjective(OmegaAnalysis analysis)
      : model_(std::move(analysis)),
        rates_(model_.rates.parameters, model_.fixed),
        omega_(model_.omega.parameters, model_.fixed),
        first_length_(rates_.size() + omega_.size()),
        stretch_{kLengthKnee, 0.1 / sites()},
        lengths_(length_coordinates()),
        bounds_(all_bounds()),
        likelihood_(tree(), model_.omega.branch_class, model_.data.alignment, model_.data.code,
                    process_at(point_at({}))) {}

  [[nodiscard]] std::vector<Interval> bounds() const override { return bounds_; }

  double log_likelihood(const Point& point, std::span<double> gradient) override {
    const OmegaProcess process = process_at(point);
    if (gradient.empty()) return likelihood_.log_likelihood(process, nullptr);
    OmegaGradient by;
    const double value = likelihood_.log_likelihood(process, &by);

    const std::vector<int>& branch_class = model_.omega.branch_class;
    const std::vector<double> mean_rates = process.classes.mean_rates(process.rates);
    std::vector<double> by_mean_rate(mean_rates.size());
    for (std::size_t place = first_length_; place < point.size(); ++place) {
      // Merged branches have one derivative, so the first speaks for both.
      const int node = lengths_[place - first_length_].front();
      gradient[place] = by.times[node] / mean_rates[branch_class[node]] * stretch_.slope(point[place]);
    }
    for (int node = 1; node < tree().size(); ++node) {
      by_mean_rate[branch_class[node]] -= by.times[node] * process.times[node] / mean_rates[branch_class[node]];
    }

    // The pruning gave exact derivatives by rates, omegas and weights. Those are smooth and cheap functions of the
    // parameters, so central differences finish the chain rule, and a model need not state any derivative.
    const auto first_order = [&](const NeutralRates& rates, const ClassTable& classes) {
      return std::inner_product(by_mean_rate.begin(), by_mean_rate.end(), classes.mean_rates(rates).begin(), 0.0);
    };
    for (std::size_t place = 0; place < first_length_; ++place) {
      const auto [below, above] = either_side(point, place, 1e-5);
      const auto at = [&](const Point& moved) {
        if (place < rates_.size()) {
          const NeutralRates rates = rates_at(moved);
          return by.along(rates) + first_order(rates, process.classes);
        }
        const ClassTable classes = classes_at(moved);
        return by.along(classes) + first_order(process.rates, classes);
      };
      gradient[place] = (at(above) - at(below)) / (above[place] - below[place]);
    }
    return value;
  }

  [[nodiscard]] std::vector<double> information(const Point& point) const override {
    std::vector<double> information(point.size(), sites() * kLengthKnee);
    const OmegaProcess process = process_at(point);
    const std::vector<double> lengths = lengths_at(point);
    std::vector<double> class_lengths(process.classes.sites.front().omega.size());
    for (int node = 1; node < tree().size(); ++node) class_lengths[model_.omega.branch_class[node]] += lengths[node];
    for (std::size_t place = 0; place < first_length_; ++place) {
      const auto [below, above] = either_side(point, place, 0.05);
      const double distance =
          place < rates_.size() ? squared_distance(rates_at(below), rates_at(above), process.classes, class_lengths)
                                : squared_distance(classes_at(below), classes_at(above), process.rates, class_lengths);
      information[place] = std::max(0.05, sites() * distance / std::pow(above[place] - below[place], 2));
    }
    return information;
  }

  [[nodiscard]] Point point_at(const Estimates& estimates) const override {
    Point point;
    rates_.encode(estimates.values, point);
    omega_.encode(estimates.values, point);
    // A branch without changes starts at its bound: L-BFGS would spend an iteration on bringing each one there.
    const std::vector<double> lengths = estimates.lengths.empty()
                                            ? parsimony_lengths(tree(), model_.data.alignment, model_.data.code)
                                            : estimates.lengths;
    for (const std::vector<int>& nodes : lengths_) {
      double length = 0;
      for (const int node : nodes) length += lengths[node];
      point.push_back(stretch_.coordinate(std::clamp(length, kLengthRange.lower, kLengthRange.upper)));
    }
    return point;
  }

  [[nodiscard]] Estimates estimates_at(const Point& point) const override {
    Estimates estimates = decode(point);
    if (std::ranges::none_of(omega_.names(), [&](const auto& name) { return model_.fixed.contains(name); })) {
      sort_classes(model_.omega.exchangeable, estimates.values);
    }
    return estimates;
  }

  [[nodiscard]] std::unique_ptr<Objective> pilot() const override {
    if (omega_.names().size() == 1) return nullptr;
    Arrays fixed = model_.fixed;
    for (const std::string& name : omega_.names()) fixed.erase(name);
    return make_omega_objective({model_.data, model_.rates, one_omega(), fixed});
  }

  [[nodiscard]] std::vector<NamedValues> starts(const NamedValues& pilot) const override {
    if (!model_.omega.starts.empty()) return model_.omega.starts;
    NamedValues start;
    if (pilot.contains("omega")) {
      for (const std::string& name : omega_.names()) {
        if (name.starts_with("omega")) start[name] = pilot.at("omega");
      }
    }
    return {start};
  }

  [[nodiscard]] std::vector<Nesting> nestings() const override {
    return model_.rates.nestings.empty() ? model_.omega.nestings : model_.rates.nestings;
  }

  [[nodiscard]] int counted_parameters() const override { return model_.rates.counted; }

  [[nodiscard]] std::vector<NamedValue> quantities(const Point& point) const override {
    const auto [values, lengths] = estimates_at(point);
    std::vector<NamedValue> quantities{{"tree_length", std::accumulate(lengths.begin(), lengths.end(), 0.0)}};
    for (const Coordinates* coordinates : {&rates_, &omega_}) {
      for (const std::string& name : coordinates->names()) quantities.push_back({name, values.at(name)});
    }
    return quantities;
  }

  [[nodiscard]] std::vector<SiteColumn> site_columns(const Point& point) const override {
    if (model_.omega.tests_each_site) return test_each_site(model_.data, likelihood_.patterns(), process_at(point));
    return empirical_bayes(likelihood_, process_at(point), model_.omega);
  }

 private:
  [[nodiscard]] const Tree& tree() const { return model_.data.tree; }
  [[nodiscard]] double sites() const { return static_cast<double>(model_.data.alignment.sites); }

  /// For each length, the nodes whose branches share it equally.
  [[nodiscard]] std::vector<std::vector<int>> length_coordinates() const {
    const int merged = root_branches_merge(tree(), model_.omega.branch_class) ? tree().subtree_ends()[1] : 0;
    std::vector<std::vector<int>> lengths;
    for (int node = 1; node < tree().size(); ++node)
      (node == merged ? lengths.front() : lengths.emplace_back()).push_back(node);
    return lengths;
  }

  [[nodiscard]] std::vector<Interval> all_bounds() const {
    std::vector<Interval> bounds = rates_.bounds();
    bounds.insert(bounds.end(), omega_.bounds().begin(), omega_.bounds().end());
    bounds.insert(bounds.end(), lengths_.size(),
                  {stretch_.coordinate(kLengthRange.lower), stretch_.coordinate(kLengthRange.upper)});
    return bounds;
  }

  [[nodiscard]] std::pair<Point, Point> either_side(const Point& point, std::size_t place, double step) const {
    std::pair sides{point, point};
    sides.first[place] = std::max(point[place] - step, bounds_[place].lower);
    sides.second[place] = std::min(point[place] + step, bounds_[place].upper);
    return sides;
  }

  [[nodiscard]] NeutralRates rates_at(const Point& point) const { return model_.rates.rates(rates_.decode(point)); }

  [[nodiscard]] ClassTable classes_at(const Point& point) const {
    return model_.omega.classes(omega_.decode(std::span(point).subspan(rates_.size())));
  }

  [[nodiscard]] std::vector<double> lengths_at(const Point& point) const {
    std::vector<double> lengths(tree().size());
    for (std::size_t place = 0; place < lengths_.size(); ++place) {
      for (const int node : lengths_[place])
        lengths[node] = stretch_.value(point[first_length_ + place]) / static_cast<double>(lengths_[place].size());
    }
    return lengths;
  }

  /// With the classes in the order of the coordinates.
  [[nodiscard]] Estimates decode(const Point& point) const {
    Estimates estimates{rates_.decode(point), lengths_at(point)};
    estimates.values.merge(omega_.decode(std::span(point).subspan(rates_.size())));
    return estimates;
  }

  [[nodiscard]] OmegaProcess process_at(const Point& point) const { return model_.process(decode(point)); }

  OmegaAnalysis model_;
  Coordinates rates_;
  Coordinates omega_;
  std::size_t first_length_;
  Stretch stretch_;
  std::vector<std::vector<int>> lengths_;
  std::vector<Interval> bounds_;
  OmegaLikelihood likelihood_;
};

}  // namespace

std::unique_ptr<Objective> make_omega_objective(OmegaAnalysis analysis) {
  return std::make_unique<OmegaObjective>(std::move(analysis));
}

}  // namespace codonbayes
