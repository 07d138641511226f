#include <gmock/gmock.h>

#include <cmath>
#include <functional>

#include "codonbayes/summary/page_tables.hpp"
#include "toy_run.hpp"

namespace codonbayes {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

Posterior four_chains() {
  Notices notices;
  return pool({toy_run(1, 1000), toy_run(2, 1000)}, notices);
}

/// Chains of 20 states, in which the first of the three sites has the profile (x, 1 - x), and the others a fixed one.
Posterior with_profiles(const std::function<double(std::size_t chain, int state)>& x) {
  Posterior posterior = four_chains();
  for (std::size_t chain = 0; chain < posterior.chains.size(); ++chain) {
    std::vector<Values>& states = posterior.chains[chain].states;
    states.clear();
    for (int state = 0; state < 20; ++state)
      states.push_back({{-10}, {1, 0, 0}, {0.3, 0.7, x(chain, state), 1 - x(chain, state)}, {0.4, 0.8}});
  }
  return posterior;
}

double swing(int state) { return state % 2 == 0 ? 0.1 : 0.3; }

TEST(ProfileAgreement, PassesChainsThatVisitTheSameProfiles) {
  const Verdict verdict = judge(with_profiles([](std::size_t, int state) { return swing(state); }));
  EXPECT_TRUE(verdict.converged) << verdict.text;
  EXPECT_THAT(verdict.text, HasSubstr("at 0 of 3 sites"));
}

TEST(ProfileAgreement, FailsAChainWithItsOwnProfileThoughAllParametersPass) {
  const Verdict verdict =
      judge(with_profiles([](std::size_t chain, int state) { return swing(state) + (chain == 2 ? 0.4 : 0); }));
  // Of 8 halves, 2 have a mean that is 0.4 higher. Each has 10 values, all 0.1 from its mean.
  const double between = (6 * 0.1 * 0.1 + 2 * 0.3 * 0.3) / 7;
  const double within = 10 * 0.1 * 0.1 / 9;
  EXPECT_THAT(verdict.profiles.r_hat, ElementsAre(testing::DoubleNear(std::sqrt(0.9 + between / within), 1e-12), 1, 1));
  EXPECT_FALSE(verdict.converged);
  EXPECT_THAT(verdict.failing, IsEmpty());
  EXPECT_THAT(verdict.text, AllOf(HasSubstr("only the site profiles"), HasSubstr("at 1 of 3 sites")));
  // The run has met its own target, so resuming with that would do nothing.
  EXPECT_GT(std::stod(verdict.text.substr(verdict.text.rfind(' '))), 4000);
}

TEST(ProfileAgreement, FailsChainsThatDriftTogetherOrNeverMeet) {
  EXPECT_FALSE(judge(with_profiles([](std::size_t, int state) { return state / 20.0; })).converged);
  EXPECT_FALSE(judge(with_profiles([](std::size_t chain, int) { return chain == 0 ? 0.1 : 0.9; })).converged);
}

TEST(StuckChains, OneThatStaysAwayIsNamed) {
  Posterior posterior = four_chains();
  EXPECT_THAT(judge(posterior).stuck, IsEmpty());
  for (double& draw : posterior.chains[2].draws[0]) draw += 2;
  EXPECT_THAT(judge(posterior).stuck, ElementsAre(FieldsAre(2, "noise", false)));
  EXPECT_THAT(judge(posterior).text, HasSubstr("Chain 3 looks stuck: its noise stays away"));

  // Of two against two, none is the one to blame.
  for (double& draw : posterior.chains[0].draws[0]) draw += 2;
  EXPECT_FALSE(judge(posterior).converged);
  EXPECT_THAT(judge(posterior).stuck, IsEmpty());
}

TEST(StuckChains, OneThatStopsMovingIsNamed) {
  Posterior posterior = four_chains();
  std::vector<double>& draws = posterior.chains[1].draws[0];
  std::fill(draws.begin() + 400, draws.end(), 0.5);
  EXPECT_THAT(judge(posterior).stuck, ElementsAre(FieldsAre(1, "noise", true)));
}

TEST(RankTable, SpreadsTiesEvenlyAndLeavesOutConstants) {
  Posterior posterior = four_chains();
  for (std::size_t chain = 0; chain < 4; ++chain)
    std::ranges::fill(posterior.chains[chain].draws[0], chain == 0 ? 0 : 1);
  const auto repeated = [](const std::string& cell, int times) {
    std::string text;
    while (times-- > 0) text += '\t' + cell;
    return text;
  };
  const Files files = chain_tables(posterior, {});
  EXPECT_THAT(files.at("ranks.tsv"), HasSubstr("\nnoise\t1" + repeated("0.2000", 5) + repeated("0.0000", 15) +
                                               "\nnoise\t2" + repeated("0.0000", 5) + repeated("0.0667", 15) + '\n'));
  EXPECT_THAT(files.at("traces.tsv"), StartsWith("chain\tdraw\tnoise\n1\t1\t0\n1\t3\t0\n"));
}

}  // namespace
}  // namespace codonbayes
