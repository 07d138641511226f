#include "codonbayes/diagnostics/convergence.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <limits>
#include <ostream>
#include <random>

namespace codonbayes {
namespace {

using Transform = double (*)(double value, int chain);

double unchanged(double value, int /*chain*/) { return value; }
double rounded(double value, int /*chain*/) { return std::floor(2 * value); }
double binary(double value, int /*chain*/) { return value > 0 ? 1 : 0; }
double skewed(double value, int /*chain*/) { return std::exp(6 * value); }
double one_shifted(double value, int chain) { return chain == 0 ? value + 0.3 : value; }
double one_wider(double value, int chain) { return chain == 0 ? value * 3 : value; }
double one_stuck(double value, int chain) { return chain == 0 ? 0.25 : value; }

/// The same draws as in arviz_values.py.
ChainDraws autoregression(int chains, int length, double memory, Transform transform = unchanged) {
  std::minstd_rand noise;
  ChainDraws draws(chains);
  for (int chain = 0; chain < chains; ++chain) {
    double value = 0;
    for (int draw = 0; draw < length; ++draw) {
      value = memory * value + (static_cast<double>(noise()) / std::minstd_rand::modulus - 0.5);
      draws[chain].push_back(transform(value, chain));
    }
  }
  return draws;
}

struct Case {
  const char* name;
  int chains;
  int length;
  double memory;
  Transform transform;
  double r_hat;
  double ess_bulk;
  double ess_tail;
  double mcse;
};

std::ostream& operator<<(std::ostream& out, const Case& test) { return out << test.name; }

// Printed by arviz_values.py with ArviZ 1.3.0.
constexpr auto kCases = std::to_array<Case>({
    {"Independent", 4, 1000, 0.0, unchanged, 1.000651294, 4188.107288, 4097.561803, 0.00442773927},
    {"Correlated", 4, 1000, 0.9, unchanged, 1.032722647, 213.6328741, 439.6378057, 0.04432045871},
    {"Slow", 4, 3000, 0.998, unchanged, 1.393720048, 9.044218271, 15.54428035, 1.698435086},
    {"OddLength", 3, 201, 0.5, unchanged, 1.000974201, 207.7842621, 280.1012126, 0.02309470739},
    {"Short", 2, 11, 0.5, unchanged, 1.216442071, 9.342988729, 9.852216749, 0.1257353784},
    {"Antithetic", 4, 500, -0.3, unchanged, 1.00121049, 4352.151373, 1960.304042, 0.004895944921},
    {"StronglyAntithetic", 4, 500, -0.9, unchanged, 1.008053316, 6602.059991, 661.3742975, 0.008349551877},
    {"Ties", 4, 333, 0.7, rounded, 1.011226206, 247.3723478, 479.5165891, 0.0550372876},
    {"TwoValues", 4, 400, 0.7, binary, 1.00187753, 381.0344856, 381.0344856, 0.02561011099},
    {"HeavyTail", 4, 600, 0.6, skewed, 1.005150243, 615.3472259, 997.7771162, 0.6814044911},
    {"ShiftedChain", 4, 600, 0.3, one_shifted, 1.095738999, 30.39116628, 35.9217982, 0.05887409434},
    {"WideChain", 4, 600, 0.3, one_wider, 1.188092123, 1366.951876, 31.45094215, 0.01472929453},
    {"StuckChain", 4, 600, 0.3, one_stuck, 1.120942568, 112.3434567, 1331.296915, 0.04751442396},
});

class AgainstArviz : public testing::TestWithParam<Case> {};

TEST_P(AgainstArviz, AgreesToNineDigits) {
  const Case& expected = GetParam();
  const ChainDraws draws = autoregression(expected.chains, expected.length, expected.memory, expected.transform);
  const Convergence found = diagnose(draws);
  EXPECT_NEAR(found.r_hat / expected.r_hat, 1, 1e-9);
  EXPECT_NEAR(found.ess_bulk / expected.ess_bulk, 1, 1e-9);
  EXPECT_NEAR(found.ess_tail / expected.ess_tail, 1, 1e-9);
  EXPECT_NEAR(mean_standard_error(draws) / expected.mcse, 1, 1e-9);
  EXPECT_FALSE(found.constant);
}

INSTANTIATE_TEST_SUITE_P(Diagnose, AgainstArviz, testing::ValuesIn(kCases));

TEST(Diagnose, OneChainThatDriftsHasAHighRHat) {
  ChainDraws draws = autoregression(1, 1000, 0);
  EXPECT_LT(diagnose(draws).r_hat, 1.01);
  for (int draw = 0; draw < 1000; ++draw) draws[0][draw] += draw / 1000.0;
  EXPECT_GT(diagnose(draws).r_hat, 1.1);
}

TEST(Diagnose, MarksAConstant) {
  const ChainDraws draws(4, std::vector(101, 0.1));
  EXPECT_TRUE(diagnose(draws).constant);
  EXPECT_TRUE(std::isnan(diagnose(draws).r_hat));
  EXPECT_EQ(mean_standard_error(draws), 0);
}

TEST(Diagnose, ChainsStuckAtDifferentValuesAreNotAConstant) {
  const Convergence found = diagnose({std::vector(400, 0.1), std::vector(400, 0.2)});
  EXPECT_FALSE(found.constant);
  EXPECT_GT(found.r_hat, 1e6);
  EXPECT_LT(found.ess_bulk, 3);
}

TEST(Diagnose, GivesNoAnswerForTooFewOrBrokenDraws) {
  ChainDraws broken = autoregression(2, 100, 0);
  broken[1][7] = std::numeric_limits<double>::quiet_NaN();
  for (const auto& draws : {ChainDraws{}, ChainDraws(2), ChainDraws(2, {1.0}), autoregression(4, 9, 0), broken}) {
    const Convergence found = diagnose(draws);
    EXPECT_FALSE(found.constant);
    EXPECT_TRUE(std::isnan(found.r_hat) && std::isnan(found.ess_bulk) && std::isnan(found.ess_tail));
    EXPECT_TRUE(std::isnan(mean_standard_error(draws)));
  }
}

TEST(QuantileOfSorted, InterpolatesBetweenNeighbours) {
  const std::vector<double> values{1, 2, 4, 8, 16};
  EXPECT_DOUBLE_EQ(quantile_of_sorted(values, 0), 1);
  EXPECT_DOUBLE_EQ(quantile_of_sorted(values, 0.625), 6);
  EXPECT_DOUBLE_EQ(quantile_of_sorted(values, 1), 16);
  EXPECT_DOUBLE_EQ(quantile_of_sorted(std::vector{3.0}, 0.975), 3);
}

}  // namespace
}  // namespace codonbayes
