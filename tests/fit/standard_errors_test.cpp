#include "../../src/fit/standard_errors.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numeric>

#include "codonbayes/core/information.hpp"

namespace codonbayes {
namespace {

/// Normal terms around 0, whose curvatures it guesses to be 1. Only the first and the last may be coupled.
class Quadratic final : public Objective {
 public:
  using Quantities = std::function<std::vector<NamedValue>(const Point&)>;

  Quadratic(std::vector<double> curvatures, Quantities quantities)
      : curvatures_(std::move(curvatures)), quantities_(std::move(quantities)) {}

  /// It offers the Hessian of the coordinates from `first_partial` on.
  std::vector<double> errors(std::size_t first_partial = SIZE_MAX) {
    first_partial_ = first_partial;
    gradients = 0;
    const Point zeros(curvatures_.size());
    return standard_errors(*this, zeros, zeros);
  }

  [[nodiscard]] std::vector<Interval> bounds() const override { return {curvatures_.size(), Interval{-5, 5}}; }
  double log_likelihood(const Point& point, std::span<double> gradient) override {
    ++gradients;
    for (std::size_t place = 0; place < point.size(); ++place) gradient[place] = -curvatures_[place] * point[place];
    gradient.front() -= coupling * point.back();
    gradient.back() -= coupling * point.front();
    return std::inner_product(point.begin(), point.end(), gradient.begin(), 0.0) / 2;
  }
  [[nodiscard]] Information information(const Point& point) const override {
    std::vector<Information::Form> each;
    for (int place = 0; place < std::ssize(point); ++place) each.push_back({{place, 1}});
    return {static_cast<int>(point.size()), each, each};
  }
  [[nodiscard]] std::vector<bool> in_partial_hessian(const Point& point) const override {
    std::vector<bool> is_in(std::min(first_partial_, point.size()));
    is_in.resize(point.size(), true);
    return is_in;
  }
  [[nodiscard]] std::vector<Point> partial_hessian(const Point& point) override {
    std::vector rows(point.size(), Point(point.size()));
    for (std::size_t place = first_partial_; place < point.size(); ++place) rows[place][place] = -curvatures_[place];
    return rows;
  }
  [[nodiscard]] std::vector<NamedValue> quantities(const Point& point) const override { return quantities_(point); }

  [[nodiscard]] Point point_at(const Estimates& /*estimates*/) const override { return {}; }
  [[nodiscard]] Estimates estimates_at(const Point& /*point*/) const override { return {}; }
  [[nodiscard]] std::unique_ptr<Objective> pilot() const override { return nullptr; }
  [[nodiscard]] std::vector<NamedValues> starts(const NamedValues& /*pilot*/) const override { return {}; }
  [[nodiscard]] std::vector<Nesting> nestings() const override { return {}; }
  [[nodiscard]] int counted_parameters() const override { return 0; }
  [[nodiscard]] std::vector<SiteColumn> site_columns(const Point& /*point*/) const override { return {}; }

  double coupling = 0;
  int gradients = 0;

 private:
  std::size_t first_partial_ = 0;
  std::vector<double> curvatures_;
  Quantities quantities_;
};

TEST(StandardErrors, FindADirectionThatIsFarFlatterThanGuessed) {
  std::vector<double> curvatures(200, 1);
  curvatures.back() = 0.02;
  Quadratic objective(curvatures, [](const Point& point) {
    return std::vector<NamedValue>{{"sum", std::accumulate(point.begin(), point.end(), 0.0)}};
  });
  EXPECT_NEAR(objective.errors()[0], std::sqrt(199 + 50), 0.01);
}

TEST(StandardErrors, OfManyQuantitiesTakeGradientsOnlyOutsideAPartialHessian) {
  std::vector<double> curvatures(40, 4);
  curvatures[5] = 1e-4;
  Quadratic objective(curvatures, [](const Point& point) {
    std::vector<NamedValue> each;
    for (const double value : point) each.push_back({"", value});
    return each;
  });
  objective.coupling = 2;
  const std::vector<double> errors = objective.errors(/*first_partial=*/2);
  EXPECT_EQ(objective.gradients, 2);
  for (const int coupled : {0, 39}) EXPECT_NEAR(errors[coupled], std::sqrt(4.0 / (4 * 4 - 2 * 2)), 1e-6);
  for (const int alone : {1, 20}) EXPECT_NEAR(errors[alone], 0.5, 1e-6);
  EXPECT_TRUE(std::isnan(errors[5]));
}

TEST(StandardErrors, AreMissingWhereTheDataSayNothingOrSortedValuesAreTied) {
  Quadratic objective({4, 1e-4, 1, 1}, [](const Point& point) {
    const double weight_of_lower = point[2] <= point[3] ? 0.2 : 0.8;
    return std::vector<NamedValue>{{"known", point[0]},
                                   {"unknown", point[1]},
                                   {"lower", std::min(point[2], point[3])},
                                   {"its weight", weight_of_lower},
                                   {"sum", point[2] + point[3]}};
  });
  const std::vector<double> errors = objective.errors();
  EXPECT_NEAR(errors[0], 0.5, 1e-6);
  for (const int missing : {1, 2, 3}) EXPECT_TRUE(std::isnan(errors[missing])) << missing;
  EXPECT_NEAR(errors[4], std::sqrt(2), 1e-6);
}

}  // namespace
}  // namespace codonbayes
