#include <gmock/gmock.h>

#include <numeric>
#include <string>

#include "mcmc/toy_runs.hpp"

namespace codonbayes {
namespace {

using testing::Each;
using testing::ElementsAre;

enum ToyVariable { kLevel, kLength, kFixed, kIteration, kAdapted };

ChainDraws levels(const Run& run) {
  ChainDraws draws;
  for (const auto& chain : run.chains) draws.push_back(chain.draws[kLevel]);
  return draws;
}

std::vector<std::string> failing(Runner& runner) {
  std::vector<std::string> names;
  for (const auto& status : runner.review()) {
    if (!status.assessment.passes()) names.push_back(status.quantity.name);
  }
  return names;
}

TEST(Runner, FixedLengthsAdaptDuringWarmupOnlyAndKeepEveryDraw) {
  for (const std::size_t warmup : {0, 7}) {
    const auto run = run_to_end(toy_samplers(), planned({.warmup = warmup, .draws = 25})).run;
    std::vector<double> iterations(25);
    std::iota(iterations.begin(), iterations.end(), warmup);
    EXPECT_TRUE(run.finished);
    for (const auto& chain : run.chains) {
      EXPECT_EQ(chain.draws[kIteration], iterations);
      EXPECT_THAT(chain.draws[kAdapted], Each(warmup));
      EXPECT_EQ(chain.draws[kLength].size(), 3 * 25);
      ASSERT_THAT(chain.state_draws, ElementsAre(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24));
      EXPECT_EQ(chain.states[10][0][0], chain.draws[kLevel][20]);
    }
  }
}

TEST(Runner, StopsOnlyWhenTheRuleIsMetAndNotLongAfter) {
  constexpr int kSeeds = 20;
  double mean_draws = 0;
  for (int seed = 1; seed <= kSeeds; ++seed) {
    const auto run = run_to_end(toy_samplers({.correlation = 0.9}, seed), planned()).run;
    const Convergence level = diagnose(levels(run));
    EXPECT_TRUE(run.finished);
    EXPECT_LE(level.r_hat, 1.01);
    EXPECT_GE(std::min(level.ess_bulk, level.ess_tail), 400);
    mean_draws += static_cast<double>(run.draws) / kSeeds;
  }
  // The autocorrelation time is 19, so four chains reach an ESS of 400 after 1,900 draws.
  EXPECT_GT(mean_draws, 1900);
  EXPECT_LT(mean_draws, 2 * 1900);
}

TEST(Runner, ASlowBranchHoldsTheRunBackToAQuarterOfTheTarget) {
  Runner runner(toy_samplers({.correlation = 0, .branch_correlation = 0.98}), planned());
  const auto run = run_to_end(runner).run;
  const QuantityStatus& slow = runner.review().at(3);
  ASSERT_EQ(slow.quantity.name, "length[Mús]");
  EXPECT_TRUE(run.finished);
  EXPECT_GE(slow.convergence.ess_bulk, 100);
  EXPECT_LT(slow.convergence.ess_bulk, 400);
}

TEST(Runner, WarmupOutlastsADriftThatAllChainsShare) {
  for (int seed = 1; seed <= 20; ++seed) {
    const auto run = run_to_end(toy_samplers({.correlation = 0.98, .start = 1e4}, seed), planned({.draws = 1})).run;
    // What is left of the start, in standard deviations.
    EXPECT_LT(1e4 * std::pow(0.98, run.warmup), 0.01);
    EXPECT_LT(run.warmup, kMaxWarmup);
    EXPECT_THAT(run.chains[0].draws[kAdapted], Each(run.warmup));
  }
}

TEST(Runner, WarmupIsShortForChainsThatMixAtOnce) {
  EXPECT_EQ(run_to_end(toy_samplers({.correlation = 0}), planned({.draws = 1})).run.warmup, 100);
}

TEST(Runner, AStuckChainReachesBothLimitsAndIsNamed) {
  Runner runner(toy_samplers({.start = 5, .stuck = true}), planned({.max_draws = 1500}));
  const auto run = run_to_end(runner).run;
  EXPECT_EQ(run.warmup, kMaxWarmup);
  EXPECT_EQ(run.draws, 1500);
  EXPECT_FALSE(run.finished);
  EXPECT_THAT(failing(runner), ElementsAre("level"));
}

TEST(Runner, DrawsThatAreNotNumbersNeverConverge) {
  Runner runner(toy_samplers({.start = std::nan("")}), planned({.warmup = 0, .max_draws = 500}));
  EXPECT_FALSE(run_to_end(runner).run.finished);
  EXPECT_THAT(failing(runner), ElementsAre("level"));
}

TEST(Runner, ThreadsChangeNothing) {
  for (const std::size_t chains : {1, 4}) {
    const auto sample = [&] { return run_to_end(toy_samplers({}, 1, chains), planned()).run; };
    const auto expected = sample();
    for (const int threads : {2, 3, 7}) with_threads(threads, [&] { EXPECT_TRUE(same_draws(sample(), expected)); });
  }
}

TEST(Runner, BeingPausedAndRebuiltChangesNothing) {
  const ToySettings toy{.correlation = 0.93, .start = 1e3};
  const auto expected = run_to_end(toy_samplers(toy), planned()).run;
  ASSERT_GT(expected.warmup, 100);
  RunState state = planned();
  int lives = 0;
  with_threads(2, [&] {
    for (; !state.run.finished; ++lives) {
      Runner runner(toy_samplers(toy), std::move(state));
      runner.advance([&, calls = 0](const Progress&) mutable { return ++calls < lives % 4 * 8; });
      state = runner.snapshot();
    }
  });
  EXPECT_GT(lives, 20);
  EXPECT_TRUE(same_draws(state.run, expected));
}

TEST(Runner, MoreDrawsGiveWhatAnUnbrokenRunGives) {
  const RunPlan longer{.warmup = 10, .draws = 6000};
  const RunState shorter = run_to_end(toy_samplers(), planned({.warmup = 10, .draws = 2555}));
  EXPECT_TRUE(same_draws(run_to_end(toy_samplers(), replanned(shorter, longer)).run,
                         run_to_end(toy_samplers(), planned(longer)).run));
}

TEST(Runner, AHigherTargetOrMaximumGivesWhatAnUnbrokenRunGives) {
  const ToySettings toy{.correlation = 0.8};
  const auto expected = run_to_end(toy_samplers(toy), planned({}, 2000)).run;
  for (const RunState& first : {planned({}, 400), planned({.max_draws = 333}, 2000), planned({.draws = 50})}) {
    const RunState shorter = run_to_end(toy_samplers(toy), first);
    ASSERT_LT(shorter.run.draws, expected.draws);
    EXPECT_TRUE(same_draws(run_to_end(toy_samplers(toy), replanned(shorter, {}, 2000)).run, expected));
  }
}

TEST(Runner, StatesAreThinnedAndFewAreComputedInVain) {
  for (const auto& [draws, stride] : {std::pair<std::size_t, std::size_t>{512, 2}, {513, 4}, {2200, 16}}) {
    Samplers samplers = toy_samplers({}, 1, 1);
    const auto& toy = static_cast<const ToySampler&>(*samplers.front());
    Runner runner(std::move(samplers), planned({.warmup = 5, .draws = draws}));
    const ChainOutput chain = run_to_end(runner).run.chains.front();
    std::vector<std::size_t> expected;
    for (std::size_t draw = 0; draw < draws; draw += stride) expected.push_back(draw);
    EXPECT_EQ(chain.state_draws, expected);
    EXPECT_LE(toy.states_computed, expected.size() + 16 * std::log2(stride / 2));
  }
}

TEST(Runner, ARunStoppedFarShortOfItsPlanStillHasStates) {
  Runner runner(toy_samplers(), planned({.warmup = 0, .draws = 1'000'000'000}));
  while (runner.state().run.draws < 1000) runner.advance([](const Progress&) { return false; });
  EXPECT_THAT(runner.state().run.chains[0].states.size(), testing::AllOf(testing::Gt(16), testing::Le(32)));
}

TEST(Runner, AcceptanceIsAveragedOverChains) {
  const auto run = run_to_end(toy_samplers(), planned({.warmup = 1, .draws = 1})).run;
  EXPECT_THAT(run.acceptance.at(0).rate, ElementsAre(1, 0.5, testing::IsNan()));
}

TEST(Runner, ProgressCountsUpAndLooksAhead) {
  Runner runner(toy_samplers({.correlation = 0.9}), planned());
  Progress last;
  while (!runner.ended()) {
    runner.advance([&](const Progress& progress) {
      EXPECT_GE(progress.iterations, last.iterations);
      EXPECT_GE(progress.expected_iterations, progress.iterations);
      last = progress;
      return true;
    });
  }
  EXPECT_EQ(last.iterations, runner.state().iterations());
  EXPECT_EQ(last.draws, runner.state().run.draws);
  EXPECT_GT(last.worst.ess, 100);
}

TEST(Runner, ASamplersFailureReachesTheCaller) {
  const auto sample = [] { run_to_end(toy_samplers({.throws_at = 30}), planned()); };
  EXPECT_THROW(with_threads(3, sample), std::runtime_error);
}

}  // namespace
}  // namespace codonbayes
