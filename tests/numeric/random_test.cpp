#include "codonbayes/numeric/random.hpp"

#include <gtest/gtest.h>

#include <boost/math/special_functions/gamma.hpp>
#include <set>
#include <vector>

#include "codonbayes/numeric/laplace.hpp"
#include "codonbayes/numeric/moves.hpp"
#include "support/every_target.hpp"
#include "support/sample_mean.hpp"

namespace codonbayes {
namespace {

constexpr int kDraws = 100'000;

template <typename Logs>
void expect_log_gamma_law(const Logs& logs, double shape) {
  for (const double probability : {0.02, 0.3, 0.7, 0.98, 0.999}) {
    // Far down, the distribution function is x^shape / Gamma(shape + 1), and its quantile underflows.
    const double far_down = (std::log(probability) + std::lgamma(shape + 1)) / shape;
    const double cut = far_down < -30 ? far_down : std::log(boost::math::gamma_p_inv(shape, probability));
    SampleMean below;
    for (const double value : logs) below.add(value < cut ? 1 : 0);
    EXPECT_TRUE(below.agrees_with(probability)) << "shape " << shape;
  }
}

TEST(Random, StreamsGiveTheWordsOfRandom123sPhilox) {
  Stream stream({0xfedcba9876543210, 2}, {3, UINT64_MAX, 5});
  for (const std::uint64_t expected : std::initializer_list<std::uint64_t>{
           0xb41e280c2471ebcc, 0xd26a7a85fd7976ae, 0xae25c18386cc6503, 0x23360516a278b7dc, 0xd7a40401d9d1d38c,
           0x893fc9bb4decd243, 0x5a7320ebce4d3001, 0x1a0794d1775de3cc, 0x53784ebec828220a}) {
    const std::uint64_t low = stream();
    EXPECT_EQ(low | std::uint64_t{stream()} << 32, expected);
  }
}

TEST(Random, LogGammaFollowsItsLawAtEveryShape) {
  Stream stream = Randomness(1, 0, 0).stream();
  for (const double shape : {1e-4, 0.05, 0.5, 0.99, 1.0, 2.5, 400.0}) {
    std::vector<double> singles(kDraws);
    for (double& value : singles) value = stream.log_gamma(shape);
    expect_log_gamma_law(singles, shape);
    on_every_target([&] {
      std::vector<float> batch(kDraws);
      stream.fill_log_gamma(shape, batch);
      expect_log_gamma_law(batch, shape);
    });
  }
}

TEST(Random, BatchesOfExponentialsFollowTheirLaw) {
  Stream stream = Randomness(1, 0, 0).stream();
  on_every_target([&] {
    std::vector<float> values(kDraws);
    stream.fill_exponential(values);
    for (float& value : values) value = std::log(value);
    expect_log_gamma_law(values, 1);
  });
}

TEST(Random, BatchesOfNormalsFollowTheirLaw) {
  Stream stream = Randomness(1, 0, 0).stream();
  on_every_target([&] {
    std::vector<float> values(kDraws);
    stream.fill_normal(values);
    SampleMean positive;
    for (const float value : values) positive.add(value > 0 ? 1 : 0);
    EXPECT_TRUE(positive.agrees_with(0.5));
    for (float& value : values) value = std::log(value * value / 2);
    expect_log_gamma_law(values, 0.5);
  });
}

TEST(Random, EveryPartOfTheKeyChangesTheStream) {
  const auto first = [](Stream stream) { return stream.uniform(); };
  Randomness random(1, 2, 3);
  const StreamFamily family = random.family();
  const std::set<double> values{first(family.at(0)),
                                first(family.at(1)),
                                first(random.stream()),
                                first(Randomness(9, 2, 3).stream()),
                                first(Randomness(1, 9, 3).stream()),
                                first(Randomness(1, 2, 9).stream())};
  EXPECT_EQ(values.size(), 6);
  EXPECT_EQ(first(Randomness(1, 2, 3).stream()), first(family.at(0)));
}

TEST(Random, PickFollowsTheWeightsAndSkipsZeros) {
  Stream stream = Randomness(1, 0, 0).stream();
  const std::array weights{0.0, 1.0, 0.0, 3.0, 0.0};
  SampleMean last;
  for (int draw = 0; draw < kDraws; ++draw) {
    const int index = stream.pick(weights);
    ASSERT_TRUE(index == 1 || index == 3);
    last.add(index == 3 ? 1 : 0);
  }
  EXPECT_TRUE(last.agrees_with(0.75));
  EXPECT_EQ(stream.pick(std::array{0.0, 0.0}), -1);
}

TEST(Moves, OverrelaxationKeepsTheGammaLawAndCrossesTheMode) {
  Stream stream = Randomness(1, 0, 0).stream();
  for (const double shape : {3.0, 5.0, 100.0}) {
    std::vector<double> logs(kDraws);
    SampleMean covariance;
    for (double& log_value : logs) {
      const double before = stream.gamma(shape);
      double value = overrelax_gamma(before, shape, stream);
      covariance.add((before - shape) * (value - shape) / shape);
      for (int move = 0; move < 5; ++move) value = overrelax_gamma(value, shape, stream);
      log_value = std::log(value);
    }
    expect_log_gamma_law(logs, shape);
    EXPECT_LT(covariance.mean() + kStandardErrors * covariance.standard_error(), shape < 10 ? 0 : -0.8);
  }
}

TEST(Moves, OverrelaxationReturnsFromFarOut) {
  Stream stream = Randomness(1, 0, 0).stream();
  for (const double shape : {1.0, 3.0, 100.0}) {
    double value = 1000 * shape;
    for (int move = 0; move < 200; ++move) value = overrelax_gamma(value, shape, stream);
    EXPECT_LT(value, shape + 20 * std::sqrt(shape));
  }
}

TEST(Moves, OverrelaxationAboutTheModeKeepsASkewedCorrelatedLaw) {
  // x[0] and x[1] - x[0] are the logarithms of independent gamma variates.
  constexpr std::array kShapes{8.0, 20.0};
  const auto log_density = [&](std::span<const double> x) {
    return kShapes[0] * x[0] - std::exp(x[0]) + kShapes[1] * (x[1] - x[0]) - std::exp(x[1] - x[0]);
  };
  Stream stream = Randomness(1, 0, 0).stream();
  std::array<std::vector<double>, 2> logs;
  SampleMean covariance;
  for (int draw = 0; draw < 20'000; ++draw) {
    const double before = stream.log_gamma(kShapes[0]);
    std::array x{before, before + stream.log_gamma(kShapes[1])};
    for (int move = 0; move < 3; ++move) ASSERT_TRUE(overrelax_about_mode(log_density, {0, 0}, x, stream));
    logs[0].push_back(x[0]);
    logs[1].push_back(x[1] - x[0]);
    covariance.add((std::exp(before) - kShapes[0]) * (std::exp(x[0]) - kShapes[0]));
  }
  expect_log_gamma_law(logs[0], kShapes[0]);
  expect_log_gamma_law(logs[1], kShapes[1]);
  EXPECT_LT(covariance.mean() + kStandardErrors * covariance.standard_error(), 0);
}

TEST(Moves, ReachTheirTargetsFromOnePoint) {
  Stream stream = Randomness(1, 0, 0).stream();
  SampleMean normal;
  SampleMean gamma;
  SampleMean beta;
  for (int chain = 0; chain < 5000; ++chain) {
    double real = 0;
    double positive = 1;
    double first = 0.5;
    double second = 0.5;
    Metropolis moves(stream, [&] {
      return -(real - 1) * (real - 1) / 2 + 2 * std::log(positive) - positive + 4 * std::log(first) + std::log(second);
    });
    for (int move = 0; move < 40; ++move) {
      moves.shift(real, 1);
      moves.scale(positive, 0.6);
      moves.transfer(first, second, 0.9);
    }
    normal.add(real);
    gamma.add(positive);
    beta.add(first);
  }
  EXPECT_TRUE(normal.agrees_with(1));
  EXPECT_TRUE(gamma.agrees_with(3));
  EXPECT_TRUE(beta.agrees_with(5.0 / 7));
}

}  // namespace
}  // namespace codonbayes
