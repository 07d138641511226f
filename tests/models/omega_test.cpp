#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "codonbayes/core/error.hpp"
#include "sampler_checks.hpp"
#include "support/dense_reference.hpp"
#include "support/examples.hpp"
#include "support/sample_mean.hpp"

namespace codonbayes {
namespace {

const Model& mutsel_omega() { return model_named("mutsel-omega"); }
const Model& site_omega() { return model_named("site-omega"); }
const Model& dp_omega() { return model_named("dp-omega"); }

// (A, (B, C), (D, E))
const std::vector<int> kUnrootedParents{0, 0, 2, 2, 0, 5, 5};

Analysis unrooted_on_gaps(const Model& model, std::size_t sites, const Settings& changes = {}) {
  const Tree tree = tree_from_parents(kUnrootedParents);
  Analysis analysis{{{}, gaps_for(tree, sites), tree}, model.default_settings()};
  analysis.settings["prior-branch-median"] = 0.2;
  analysis.settings["prior-branch-log-sd"] = 0.4;
  for (const auto& [name, value] : changes) analysis.settings.at(name) = value;
  return analysis;
}

TEST(OmegaJointLaw, OneForTheGene) {
  expect_joint_law_is_kept(
      mutsel_omega(),
      unrooted_on_gaps(mutsel_omega(), 10, {{"prior-dp-concentration-mean", 2.0}, {"prior-omega-mean", 2.0}}), 1500, 2);
}

TEST(OmegaJointLaw, SparseClasses) {
  const Settings settings{{"omega-classes", 3L}, {"prior-dp-concentration-mean", 2.0}, {"prior-omega-mean", 3.0}};
  expect_joint_law_is_kept(mutsel_omega(), unrooted_on_gaps(mutsel_omega(), 10, settings), 1500, 2);
}

TEST(OmegaJointLaw, FreeClassesOnMeasuredProfiles) {
  Analysis analysis = unrooted_on_gaps(
      mutsel_omega(), 10, {{"omega-classes", 2L}, {"prior-bayescode-omega-classes", true}, {"prior-omega-shape", 2.0}});
  analysis.data.profiles = random_profiles(10, 1);
  expect_joint_law_is_kept(mutsel_omega(), analysis, 1500, 3);
}

TEST(OmegaJointLaw, ShiftedClassesOfALearntLaw) {
  const Model& model = model_named("class-omega");
  const Settings settings{{"omega-classes", 3L}, {"prior-omega-learnt-law", 0.7}, {"prior-omega-shift", 0.5}};
  expect_joint_law_is_kept(model, unrooted_on_gaps(model, 12, settings), 2000, 3);
  expect_joint_law_is_kept(model, unrooted_on_gaps(model, 6, {{"prior-omega-shift", 1.0}}), 1500, 2);
}

TEST(OmegaJointLaw, ClassesOnAListOfProfiles) {
  Analysis analysis = unrooted_on_gaps(mutsel_omega(), 10, {{"omega-classes", 2L}});
  analysis.data.profiles = random_profiles(4, 1);
  expect_joint_law_is_kept(mutsel_omega(), analysis, 1000, 2);
  analysis.data = mutsel_omega().simulate(analysis, 1).data;
  expect_reproducible(mutsel_omega(), analysis);
}

TEST(OmegaJointLaw, GammaForEachSite) {
  expect_joint_law_is_kept(site_omega(), unrooted_on_gaps(site_omega(), 12), 2000, 3);
}

TEST(OmegaJointLaw, DirichletProcess) {
  expect_joint_law_is_kept(dp_omega(), unrooted_on_gaps(dp_omega(), 12, {{"prior-dp-concentration-mean", 2.0}}), 2000,
                           2);
}

TEST(OmegaPrior, IsThePosteriorOfGaps) {
  expect_prior_means(mutsel_omega(), unrooted_on_gaps(mutsel_omega(), 2), 500,
                     {share_below("omega_star", 0.5, 1 - std::exp(-0.5))});
  // With two classes, the second one's weight is Beta(0.1, 1).
  expect_prior_means(
      mutsel_omega(), unrooted_on_gaps(mutsel_omega(), 4, {{"omega-classes", 2L}}), 1000,
      {share_below("class_omega[2]", 2, 1 - std::exp(-2)), share_below("class_weight[2]", 0.01, std::pow(0.01, 0.1))});
  for (const Model* model : {&site_omega(), &dp_omega()}) {
    expect_prior_means(
        *model, unrooted_on_gaps(*model, 4), 1000,
        {share_below("omega_mean", 0.5, 1 - std::exp(-0.5)),
         share_below("omega_dispersion", 2, 1 - std::exp(-2)),
         {"omega over its mean", [](const Quantities& draw) { return draw.at("omega") / draw.at("omega_mean"); }, 1}});
  }
}

double first_site(const Sampler& sampler, const Values& state, const std::string& column) {
  const auto& variables = sampler.schema().state;
  return state[std::ranges::find(variables, column, &Variable::column) - variables.begin()][0];
}

// At the true parameters and histories, a conditional probability and its event are uncorrelated with their difference.
TEST(SiteProbability, IsCalibrated) {
  const auto check = [](const Model& model, const Analysis& analysis, const std::string& factor) {
    SampleMean error;
    SampleMean error_by_probability;
    SampleMean information;
    for (int seed = 0; seed < 3000; ++seed) {
      const Simulation simulation = model.simulate(analysis, seed);
      const Values state = simulation.truth->state();
      const double probability = first_site(*simulation.truth, state, "p_positive");
      const double event = first_site(*simulation.truth, state, factor) > 1 ? 1 : 0;
      error.add(event - probability);
      error_by_probability.add((event - probability) * probability);
      information.add(probability > 0.9 ? 1 : 0);
    }
    EXPECT_TRUE(error.agrees_with(0)) << model.name;
    EXPECT_TRUE(error_by_probability.agrees_with(0)) << model.name;
    EXPECT_GT(information.mean(), 0.02) << model.name;
  };
  check(mutsel_omega(), unrooted_on_gaps(mutsel_omega(), 2, {{"omega-classes", 3L}, {"prior-omega-mean", 4.0}}),
        "omega_star");
  check(site_omega(), unrooted_on_gaps(site_omega(), 2), "omega");
  check(dp_omega(), unrooted_on_gaps(dp_omega(), 3, {{"prior-dp-concentration-mean", 1.0}}), "omega");
}

TEST(SiteProbability, IsNotGivenWhereTheGeneHasOneOmega) {
  Analysis analysis = unrooted_on_gaps(mutsel_omega(), 2);
  analysis.fixed["omega_star"] = {2};
  const Simulation simulation = mutsel_omega().simulate(analysis, 1);
  const auto& variables = simulation.truth->schema().state;
  EXPECT_EQ(std::ranges::find(variables, "p_positive", &Variable::column), variables.end());
  EXPECT_EQ(named_draw(*simulation.truth).at("p_positive"), 1);
}

TEST(Omega, IsReproducible) {
  Analysis analysis = unrooted_on_gaps(mutsel_omega(), 300, {{"omega-classes", 3L}});
  analysis.data = mutsel_omega().simulate(analysis, 1).data;
  expect_reproducible(mutsel_omega(), analysis);
  for (const Model* model : {&site_omega(), &dp_omega()})
    expect_reproducible(*model, {analysis.data, model->default_settings()});
}

TEST(Omega, LikelihoodIsThatOfDenseMatrices) {
  Analysis analysis = unrooted_on_gaps(mutsel_omega(), 1);
  analysis.data.tree = tree_from_parents(kUnrootedParents, std::vector(7, 0.3));
  analysis.data.alignment = alignment_from_columns(analysis.data.tree, {"GCT GTT GCC GAT TCT"});
  analysis.data.profiles = random_profiles(1, 0.5);
  analysis.fixed = {{"nucleotide_frequencies", {0.1, 0.2, 0.3, 0.4}},
                    {"exchangeabilities", {1, 4, 1, 2, 5, 1}},
                    {"omega_star", {2.5}}};
  dense::Parameters parameters{{}, {0.1, 0.2, 0.3, 0.4}, {1, 4, 1, 2, 5, 1}, {}, 1, 2.5};
  for (int a = 0; a < kAminoAcids; ++a) parameters.log_profile[a] = std::log(analysis.data.profiles[0][a]);
  const std::vector transitions(8, dense::exponential(dense::generator(parameters), 0.3));
  EXPECT_NEAR(mutsel_omega().log_likelihood(analysis),
              dense::site_log_likelihood(analysis.data.tree, analysis.data.alignment, {}, 0,
                                         dense::equilibrium(parameters), transitions),
              1e-7);
}

TEST(Omega, LikelihoodSumsOverTheLawOfOmega) {
  const auto likelihood = [](const Model& model, const Arrays& fixed, const Settings& settings = {}) {
    Analysis analysis = unrooted_on_gaps(model, 1, settings);
    analysis.data.tree = tree_from_parents(kUnrootedParents, std::vector(7, 0.1));
    analysis.data.alignment = alignment_from_columns(analysis.data.tree, {"GCT GTT GCC GAT TCT"});
    if (&model == &mutsel_omega()) analysis.data.profiles = random_profiles(1, 0.5);
    analysis.fixed = {{"nucleotide_frequencies", {0.1, 0.2, 0.3, 0.4}}, {"exchangeabilities", {1, 4, 1, 2, 5, 1}}};
    analysis.fixed.insert(fixed.begin(), fixed.end());
    return std::exp(model.log_likelihood(analysis));
  };
  const double by_hand = 0.75 * likelihood(mutsel_omega(), {{"omega_star", {1}}}) +
                         0.25 * likelihood(mutsel_omega(), {{"omega_star", {4}}});
  EXPECT_NEAR(likelihood(mutsel_omega(), {{"class_omega", {1, 4}}, {"class_weight", {3, 1}}}, {{"omega-classes", 2L}}),
              by_hand, 1e-9 * by_hand);

  // The midpoint rule, under the gamma law of shape 2 and rate 4.
  constexpr double kWidth = 0.02;
  double integral = 0;
  for (int bin = 0; bin < 400; ++bin) {
    const double omega = (bin + 0.5) * kWidth;
    integral += kWidth * 16 * omega * std::exp(-4 * omega) * likelihood(dp_omega(), {{"site_omega", {omega}}});
  }
  EXPECT_NEAR(likelihood(site_omega(), {{"omega_mean", {0.5}}, {"omega_dispersion", {0.5}}}), integral,
              1e-6 * integral);
  EXPECT_NEAR(likelihood(mutsel_omega(), {{"site_omega_star", {4}}}, {{"omega-classes", 2L}}),
              likelihood(mutsel_omega(), {{"omega_star", {4}}}), 1e-9 * by_hand);
  EXPECT_THROW(likelihood(mutsel_omega(), {{"site_omega", {4}}}, {{"omega-classes", 2L}}), InputError);
  EXPECT_THROW(likelihood(dp_omega(), {}), InputError);
  EXPECT_THROW(likelihood(site_omega(), {{"site_omega", {1, 2}}}), InputError);
}

}  // namespace
}  // namespace codonbayes
