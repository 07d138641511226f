#include "codonbayes/fit/fixed_lengths.hpp"

#include <algorithm>
#include <utility>

#include "codonbayes/core/information.hpp"

namespace codonbayes {
namespace {

class FixedLengthObjective final : public Objective {
 public:
  FixedLengthObjective(std::unique_ptr<Objective> whole, std::vector<double> lengths)
      : whole_(std::move(whole)), lengths_(std::move(lengths)), base_(whole_->point_at({{}, lengths_})) {
    // The coordinates of the lengths are those that other lengths change.
    const Point shorter = whole_->point_at({{}, std::vector(lengths_.size(), 0.1)});
    const Point longer = whole_->point_at({{}, std::vector(lengths_.size(), 0.2)});
    for (std::size_t place = 0; place < base_.size(); ++place) {
      if (shorter[place] == longer[place]) free_.push_back(place);
    }
  }

  double log_likelihood(const Point& point, std::span<double> gradient) override {
    std::vector<double> all(gradient.empty() ? 0 : base_.size());
    const double value = whole_->log_likelihood(widened(point), all);
    for (std::size_t place = 0; place < gradient.size(); ++place) gradient[place] = all[free_[place]];
    return value;
  }

  [[nodiscard]] std::unique_ptr<Objective> pilot() const override {
    std::unique_ptr<Objective> pilot = whole_->pilot();
    return pilot ? with_fixed_lengths(std::move(pilot), lengths_) : nullptr;
  }

  [[nodiscard]] std::vector<Interval> bounds() const override { return narrowed(whole_->bounds()); }
  [[nodiscard]] Information information(const Point& point) const override {
    Information all = whole_->information(widened(point));
    for (std::size_t place = 0; place < base_.size(); ++place) {
      if (!std::ranges::binary_search(free_, place)) all.fixed.push_back(all.coordinates[place]);
    }
    all.coordinates = narrowed(all.coordinates);
    return all;
  }
  [[nodiscard]] Point point_at(const Estimates& estimates) const override {
    return narrowed(whole_->point_at({estimates.values, lengths_}));
  }
  [[nodiscard]] Estimates estimates_at(const Point& point) const override {
    return whole_->estimates_at(widened(point));
  }
  [[nodiscard]] std::vector<NamedValues> starts(const NamedValues& pilot) const override {
    return whole_->starts(pilot);
  }
  [[nodiscard]] std::vector<Nesting> nestings() const override { return whole_->nestings(); }
  [[nodiscard]] int counted_parameters() const override { return whole_->counted_parameters(); }
  [[nodiscard]] std::vector<NamedValue> quantities(const Point& point) const override {
    return whole_->quantities(widened(point));
  }
  [[nodiscard]] std::vector<SiteColumn> site_columns(const Point& point) const override {
    return whole_->site_columns(widened(point));
  }
  [[nodiscard]] std::shared_ptr<FittedSites> fitted_sites(const Point& point) const override {
    return whole_->fitted_sites(widened(point));
  }

 private:
  [[nodiscard]] Point widened(const Point& point) const {
    Point all = base_;
    for (std::size_t place = 0; place < free_.size(); ++place) all[free_[place]] = point[place];
    return all;
  }

  template <typename Value>
  [[nodiscard]] std::vector<Value> narrowed(const std::vector<Value>& all) const {
    std::vector<Value> some;
    for (const std::size_t place : free_) some.push_back(all[place]);
    return some;
  }

  std::unique_ptr<Objective> whole_;
  std::vector<double> lengths_;
  Point base_;
  std::vector<std::size_t> free_;
};

}  // namespace

std::unique_ptr<Objective> with_fixed_lengths(std::unique_ptr<Objective> whole, const std::vector<double>& lengths) {
  return std::make_unique<FixedLengthObjective>(std::move(whole), lengths);
}

}  // namespace codonbayes
