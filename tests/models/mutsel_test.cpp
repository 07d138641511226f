#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "codonbayes/core/error.hpp"
#include "sampler_checks.hpp"
#include "support/dense_reference.hpp"
#include "support/every_target.hpp"
#include "support/examples.hpp"

namespace codonbayes {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

const Model& mutsel() { return model_named("mutsel"); }

// ((A, B), (C, (D, E)))
const std::vector<int> kParents{0, 1, 1, 0, 4, 4, 6, 6};
const std::vector<double> kLengths{0.1, 0.3, 0.02, 0.25, 0.4, 0.05, 0.2, 0.1};

Analysis on_gaps(std::size_t sites, const std::vector<double>& lengths = {}) {
  const Tree tree = tree_from_parents(kParents, lengths);
  return {{{}, gaps_for(tree, sites), tree}, mutsel().default_settings()};
}

/// Priors under which small data sets are neither empty of change nor saturated, and profiles are often stiff.
Analysis for_joint_test() {
  Analysis analysis = on_gaps(10);
  analysis.settings["prior-branch-median"] = 0.2;
  analysis.settings["prior-branch-log-sd"] = 0.5;
  analysis.settings["prior-dp-concentration-mean"] = 2.0;
  analysis.settings["prior-base-concentration-mean"] = 8.0;
  return analysis;
}

Analysis simulated(Analysis analysis) {
  analysis.data = mutsel().simulate(analysis, 1).data;
  return analysis;
}

TEST(MutSelJointLaw, Uncut) { expect_joint_law_is_kept(mutsel(), for_joint_test(), 3000, 3); }

TEST(MutSelJointLaw, CutOnTheRootedTreeInAnotherCodeWithOtherPriors) {
  Analysis analysis = for_joint_test();
  analysis.data.code = *GeneticCode::from_ncbi(2);
  analysis.settings["max-components"] = 4L;
  analysis.settings["keep-root"] = true;
  analysis.settings["prior-base-centre-shape"] = 3.0;
  analysis.settings["prior-frequency-shape"] = 4.0;
  analysis.settings["prior-exchangeability-shape"] = 2.0;
  expect_joint_law_is_kept(mutsel(), analysis, 3000, 3);
}

TEST(MutSelJointLaw, MeasuredProfiles) {
  Analysis analysis = on_gaps(10);
  analysis.settings["prior-branch-median"] = 0.2;
  analysis.settings["prior-branch-log-sd"] = 0.5;
  analysis.data.profiles = random_profiles(10, 0.1);
  expect_joint_law_is_kept(mutsel(), analysis, 3000, 3);
}

// Only with few substitutions does the base's concentration move with the partition summed out.
TEST(MutSelJointLaw, OnAShallowTree) {
  Analysis analysis = for_joint_test();
  analysis.data.alignment = gaps_for(analysis.data.tree, 30);
  analysis.settings["prior-branch-median"] = 0.02;
  expect_joint_law_is_kept(mutsel(), analysis, 800, 8);
}

TEST(MutSelJointLaw, WithGaps) {
  Analysis analysis = for_joint_test();
  analysis.data.tree = tree_from_parents({0, 0, 2, 2, 0, 5, 5, 7, 7});
  analysis.data.alignment = gaps_for(analysis.data.tree, 10);
  expect_joint_law_is_kept(mutsel(), analysis, 2000, 2, /*with_gaps=*/true);
}

TEST(MutSelJointLaw, LargeComponentsOnEveryTarget) {
  Analysis analysis = for_joint_test();
  analysis.data.alignment = gaps_for(analysis.data.tree, 40);
  analysis.fixed = {{"dp_concentration", {1.5}}, {"base_concentration", {4}}};
  on_every_target([&] { expect_joint_law_is_kept(mutsel(), analysis, 400, 2); });
}

/// The mean of f(x) for x exponential of this mean, by the midpoint rule on its quantiles.
double exponential_mean(double mean, const std::function<double(double)>& f) {
  constexpr int kPoints = 20'000;
  double sum = 0;
  for (int i = 0; i < kPoints; ++i) sum += f(-mean * std::log((i + 0.5) / kPoints));
  return sum / kPoints;
}

std::vector<PriorMean> shared_prior_means() {
  return {
      share_below("dp_concentration", 10, 1 - std::exp(-1)),
      share_below("dp_concentration", 2, 1 - std::exp(-0.2)),
      share_below("base_concentration", 20, 1 - std::exp(-1)),
      share_below("base_concentration", 4, 1 - std::exp(-0.2)),
      share_below("base_centre[W]", 0.02, 1 - std::pow(0.98, 19)),
      share_below("nucleotide_frequencies[G]", 0.1, 1 - std::pow(0.9, 3)),
      share_below("exchangeabilities[CT]", 0.3, 1 - std::pow(0.7, 5)),
      share_below("branch_length_mean", 0.05 * std::exp(2), 0.841345),
      {"length over its mean",
       [](const Quantities& draw) { return draw.at("branch_length[n5]") / draw.at("branch_length_mean"); }, 1},
  };
}

TEST(MutSelPrior, IsThePosteriorOfGaps) {
  Analysis analysis = on_gaps(6);
  auto means = shared_prior_means();
  const double components = exponential_mean(10, [](double concentration) {
    double sum = 0;
    for (int site = 0; site < 6; ++site) sum += concentration / (concentration + site);
    return sum;
  });
  means.push_back({"components", [](const Quantities& draw) { return draw.at("components"); }, components});
  expect_prior_means(mutsel(), analysis, 2000, means);
}

TEST(MutSelPrior, IsThePosteriorOfGapsWhenCut) {
  Analysis analysis = on_gaps(6);
  analysis.settings["max-components"] = 2L;
  auto means = shared_prior_means();
  // All six sites fall on the first piece V ~ Beta(1, c), or all on the rest.
  const double one_component = exponential_mean(10, [](double concentration) {
    double first = 1;
    for (int site = 1; site <= 6; ++site) first *= site / (concentration + site);
    return first + concentration / (concentration + 6);
  });
  means.push_back(share_below("components", 1.5, one_component));
  expect_prior_means(mutsel(), analysis, 2000, means);
}

TEST(MutSel, IsReproducible) {
  Analysis analysis = simulated(on_gaps(600, kLengths));
  expect_reproducible(mutsel(), analysis);
  analysis.settings["max-components"] = 30L;
  expect_reproducible(mutsel(), analysis);
}

Analysis with_given_values() {
  Analysis analysis = on_gaps(12, kLengths);
  analysis.data.profiles = random_profiles(12, 0.1);
  analysis.fixed = {{"nucleotide_frequencies", {0.1, 0.2, 0.3, 0.4}}, {"exchangeabilities", {1, 4, 1, 2, 5, 1}}};
  return simulated(analysis);
}

TEST(MutSel, LikelihoodAndOmegaAreThoseOfDenseMatricesOnTheRootedTree) {
  const Analysis analysis = with_given_values();
  const auto& [code, alignment, tree, profiles] =
      std::tie(analysis.data.code, analysis.data.alignment, analysis.data.tree, analysis.data.profiles);
  double log_likelihood = 0;
  double omega0 = 0;
  for (std::size_t site = 0; site < alignment.sites; ++site) {
    dense::Parameters parameters{code, {0.1, 0.2, 0.3, 0.4}, {1, 4, 1, 2, 5, 1}, {}};
    for (int a = 0; a < kAminoAcids; ++a) parameters.log_profile[a] = std::log(profiles[site][a]);
    const dense::Matrix rates = dense::generator(parameters);
    std::vector<dense::Matrix> transitions(1);
    for (const double length : kLengths) transitions.push_back(dense::exponential(rates, length));
    log_likelihood +=
        dense::site_log_likelihood(tree, alignment, code, site, dense::equilibrium(parameters), transitions);
    omega0 += dense::omega0(parameters) / static_cast<double>(alignment.sites);
  }
  EXPECT_NEAR(mutsel().log_likelihood(analysis), log_likelihood, 1e-7);
  EXPECT_NEAR(named_draw(*mutsel().simulate(analysis, 1).truth).at("omega0"), omega0, 1e-10);
}

TEST(MutSel, HoldsFixedValues) {
  Analysis analysis = simulated(on_gaps(30, kLengths));
  analysis.fixed = {
      {"exchangeabilities", {1, 3, 1, 1, 3, 1}}, {"base_concentration", {0.05}}, {"branch_length_mean", {0.1}}};
  const auto sampler = mutsel().make_sampler(analysis, {});
  for (std::uint64_t iteration = 0; iteration < 20; ++iteration) sampler->advance({iteration});
  const Quantities draw = named_draw(*sampler);
  EXPECT_EQ(draw.at("exchangeabilities[AG]"), 0.3);
  EXPECT_EQ(draw.at("base_concentration"), 0.05);
  EXPECT_EQ(draw.at("branch_length_mean"), 0.1);
  EXPECT_TRUE(std::isfinite(draw.at("lnL_capped")));
}

TEST(MutSel, NamesWhatIsWrongWithTheGivenValues) {
  const auto refuses = [](const std::function<void(Analysis&)>& spoil, const std::string& text) {
    Analysis analysis = with_given_values();
    spoil(analysis);
    EXPECT_THAT([&] { mutsel().log_likelihood(analysis); }, ThrowsMessage<InputError>(HasSubstr(text)));
  };
  refuses([](Analysis& analysis) { analysis.fixed["kappa"] = {2}; }, "no parameter 'kappa'");
  refuses([](Analysis& analysis) { analysis.fixed["exchangeabilities"] = {1, 2}; }, "AC,AG,AT,CG,CT,GT");
  refuses([](Analysis& analysis) { analysis.fixed["nucleotide_frequencies"][0] = 0; }, "cannot be 0");
  refuses([](Analysis& analysis) { analysis.fixed.erase("exchangeabilities"); }, "exchangeabilities has no value");
  refuses([](Analysis& analysis) { analysis.data.profiles.clear(); }, "--profiles");
  refuses([](Analysis& analysis) { analysis.data.tree = tree_from_parents(kParents); }, "no branch lengths");
  refuses([](Analysis& analysis) { analysis.data.tree.nodes[2].length = 6e6; }, "'n2' has length 6000000");
  refuses([](Analysis& analysis) { analysis.settings["max-components"] = 5L; }, "no effect on measured profiles");
}

}  // namespace
}  // namespace codonbayes
