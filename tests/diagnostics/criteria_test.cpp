#include "codonbayes/diagnostics/criteria.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace codonbayes {
namespace {

TEST(Assess, HeadlineQuantitiesNeedTheTargetAndATightRHat) {
  EXPECT_TRUE(assess(Monitor::kHeadline, {1.01, 400, 400}, 400).passes());
  EXPECT_FALSE(assess(Monitor::kHeadline, {1.011, 400, 400}, 400).passes());
  EXPECT_FALSE(assess(Monitor::kHeadline, {1.0, 399, 400}, 400).passes());
  EXPECT_FALSE(assess(Monitor::kHeadline, {1.0, 400, 399}, 400).passes());
}

TEST(Assess, SupportingQuantitiesNeedAQuarterAndALooserRHat) {
  EXPECT_TRUE(assess(Monitor::kSupporting, {1.05, 100, 100}, 400).passes());
  EXPECT_FALSE(assess(Monitor::kSupporting, {1.051, 100, 100}, 400).passes());
  EXPECT_FALSE(assess(Monitor::kSupporting, {1.0, 99, 100}, 400).passes());
}

TEST(Assess, ShortfallIsTheWorstRatio) {
  EXPECT_DOUBLE_EQ(assess(Monitor::kHeadline, {1.02, 200, 50}, 400).shortfall, 8);
  EXPECT_NEAR(assess(Monitor::kHeadline, {1.03, 200, 800}, 400).shortfall, 3, 1e-12);
}

TEST(Assess, SkipsOnlyConstantsAndUnmonitoredQuantities) {
  const std::vector<double> ones(100, 1.0);
  EXPECT_TRUE(assess(Monitor::kNone, {2.0, 3, 3}, 400).passes());
  EXPECT_TRUE(assess(Monitor::kHeadline, diagnose({ones, ones}), 400).passes());
  EXPECT_FALSE(assess(Monitor::kSupporting, diagnose({ones, std::vector(100, 2.0)}), 1).passes());
  EXPECT_TRUE(std::isinf(assess(Monitor::kSupporting, diagnose({{1, 2}, {1, 2}}), 1).shortfall));
}

}  // namespace
}  // namespace codonbayes
