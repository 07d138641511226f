#include "codonbayes/fit/tree_tests.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "codonbayes/numeric/parallel.hpp"

namespace codonbayes {
namespace {

/// Of at least `least` successes in 40 trials, each with a chance of 0.6.
double binomial_tail(int least) {
  double term = std::pow(0.4, 40);
  double sum = 0;
  for (int count = 0; count <= 40; ++count) {
    if (count >= least) sum += term;
    term *= 1.5 * (40 - count) / (count + 1);
  }
  return sum;
}

// The second tree leads by 1 at 24 sites, and the first at 16, so a resample is a binomial count.
TEST(TreeTests, MatchTheBinomialLawOfTwoKindsOfSites) {
  std::vector by_tree(2, std::vector<double>(41, -3));
  for (int site = 0; site < 40; ++site) by_tree[1][site] += site < 24 ? 1 : -1;
  by_tree[0][40] = -100;  // In no stratum.
  std::vector<std::size_t> sites(40);
  std::iota(sites.begin(), sites.end(), 0);
  const std::vector<TreeTest> tests = test_trees(by_tree, {sites}, 1);

  const double error = 4 * 0.5 / std::sqrt(kTreeResamples);
  EXPECT_DOUBLE_EQ(tests[0].difference, -8);
  EXPECT_DOUBLE_EQ(tests[0].standard_error, 2 * std::sqrt(40 * 0.6 * 0.4));
  EXPECT_NEAR(tests[0].p_kh, 0.09835, 1e-5);
  EXPECT_NEAR(tests[0].p_sh, binomial_tail(28), error);
  EXPECT_NEAR(tests[1].support, (binomial_tail(20) + binomial_tail(21)) / 2, error);
  EXPECT_NEAR(tests[0].support + tests[1].support, 1, 1e-12);
  EXPECT_TRUE(std::isnan(tests[1].p_sh));
  with_threads(3, [&] { EXPECT_EQ(test_trees(by_tree, {sites}, 1)[0].p_sh, tests[0].p_sh); });

  const std::vector<TreeTest> by_kind =
      test_trees(by_tree, {{sites.begin(), sites.begin() + 24}, {sites.begin() + 24, sites.end()}}, 1);
  EXPECT_NEAR(by_kind[1].support, 1, 1e-12);
}

TEST(TreeTests, AllowForTheChoiceOfTheBestAmongMoreTrees) {
  std::vector by_tree(3, std::vector<double>(40));
  for (int site = 0; site < 40; ++site) {
    by_tree[1][site] = site < 24 ? 1 : -1;
    by_tree[2][site] = site % 2 == 0 ? 1 : -1;
  }
  std::vector<std::size_t> sites(40);
  std::iota(sites.begin(), sites.end(), 0);
  // The third tree's lead is independent of the second's, and is 8 or more if 24 of 40 fair coins fall heads.
  EXPECT_NEAR(test_trees(by_tree, {sites}, 1)[0].p_sh, 1 - (1 - binomial_tail(28)) * (1 - 0.134094), 0.02);
}

}  // namespace
}  // namespace codonbayes
