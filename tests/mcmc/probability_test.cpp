#include <gmock/gmock.h>

#include <random>

#include "codonbayes/diagnostics/probabilities.hpp"
#include "mcmc/toy_runs.hpp"

namespace codonbayes {
namespace {

struct Coins {
  std::size_t sites;
  double step = 1;        ///< Each value is 0.5 give or take half of this.
  std::size_t stays = 1;  ///< For how many iterations a toss stands.
  bool biased = false;    ///< The last site of chain 0 is always 1.
};

/// The toy's draws, which soon converge, and a state of fair coins.
class CoinSampler : public ToySampler {
 public:
  CoinSampler(Coins coins, ChainKey key)
      : ToySampler({.correlation = 0, .branch_correlation = 0}, key), coins_(coins), key_(key) {
    schema_.dimensions = {{"branch", {"a", "b", "c"}}, {"site", {}}};
    for (std::size_t site = 1; site <= coins.sites; ++site)
      schema_.dimensions[1].labels.push_back(std::to_string(site));
    schema_.draw = ToySampler::schema().draw;
    schema_.state = {{"p_heads", "", "", {"site"}, Monitor::kProbability}};
  }

  [[nodiscard]] const Schema& schema() const override { return schema_; }

  [[nodiscard]] Values state() const override {
    const auto iteration = static_cast<std::uint64_t>(draw()[3][0]);
    std::seed_seq seed{key_.seed, key_.chain, iteration / coins_.stays};
    std::mt19937 random(seed);
    std::vector<double> values(coins_.sites);
    for (double& value : values) value = 0.5 + coins_.step * (random() % 2 == 0 ? 0.5 : -0.5);
    if (coins_.biased && key_.chain == 0) values.back() = 1;
    return {values};
  }

 private:
  Coins coins_;
  ChainKey key_;
  Schema schema_;
};

Samplers coin_samplers(Coins coins, std::size_t chains = 4) {
  Samplers samplers;
  for (std::size_t chain = 0; chain < chains; ++chain) {
    samplers.push_back(std::make_unique<CoinSampler>(coins, ChainKey{1, chain}));
  }
  return samplers;
}

TEST(SiteProbabilities, ThousandsOfTheNoisiestPassWithAnyNumberOfChains) {
  for (const std::size_t chains : {1, 2, 3, 4, 16}) {
    const auto run = run_to_end(coin_samplers({.sites = 5000}, chains), planned({.max_draws = 8192 / chains})).run;
    const std::size_t states = chains * run.chains[0].states.size();
    EXPECT_TRUE(run.finished) << chains;
    EXPECT_LT(run.draws, 8192 / chains);
    EXPECT_LE(0.5 / std::sqrt(states), kMaxProbabilityError);  // The true error.
    EXPECT_LE(states, 2048 + chains);
  }
}

TEST(SiteProbabilities, PreciseOnesDoNotDelayTheRun) {
  EXPECT_EQ(run_to_end(coin_samplers({.sites = 100, .step = 0.1}), planned()).run.draws,
            run_to_end(toy_samplers({.correlation = 0, .branch_correlation = 0}), planned()).run.draws);
}

TEST(SiteProbabilities, SlowOnesHoldTheRunUntilItHasEnoughIndependentValues) {
  const auto run = run_to_end(coin_samplers({.sites = 50, .stays = 40}), planned()).run;
  EXPECT_TRUE(run.finished);
  EXPECT_GE(4 * run.draws / 40, 625);
}

TEST(SiteProbabilities, ChainsThatDisagreeAtOneSiteNeverPass) {
  const auto run =
      run_to_end(coin_samplers({.sites = 7, .step = 0.1, .biased = true}), planned({.max_draws = 3000})).run;
  EXPECT_FALSE(run.finished);
  EXPECT_THAT(describe(probability_errors(run.schema, run.chains), ""),
              testing::EndsWith("at p_heads[7]; over the limit: 1 of 7.\n"));
}

TEST(SiteProbabilities, PausesAndThreadsChangeNothing) {
  const Coins coins{.sites = 20, .stays = 10};
  const auto expected = run_to_end(coin_samplers(coins), planned()).run;
  ASSERT_GT(expected.chains[0].state_draws[1], 2);  // States of earlier checks are gone.
  RunState state = planned();
  with_threads(2, [&] {
    while (!state.run.finished) {
      Runner runner(coin_samplers(coins), std::move(state));
      runner.advance([calls = 0](const Progress&) mutable { return ++calls < 200; });
      state = runner.snapshot();
    }
  });
  EXPECT_TRUE(same_draws(state.run, expected));
}

TEST(MonitoredQuantities, LeaveOutTheMirrorOfASymmetricMatrix) {
  Schema schema;
  schema.dimensions = {{"one", {"a", "b"}}, {"two", {"a", "b"}}, {"other", {"x", "y"}}};
  schema.draw = {{"s", "", "", {"one", "two"}, Monitor::kHeadline},
                 {"m", "", "", {"one", "other"}, Monitor::kHeadline}};
  std::vector<std::string> names;
  for (const Quantity& quantity : monitored_quantities(schema)) names.push_back(quantity.name);
  EXPECT_THAT(names, testing::ElementsAre("s[a,a]", "s[a,b]", "s[b,b]", "m[a,x]", "m[a,y]", "m[b,x]", "m[b,y]"));
}

}  // namespace
}  // namespace codonbayes
