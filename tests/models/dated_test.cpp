#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <utility>

#include "codonbayes/core/error.hpp"
#include "codonbayes/phylo/history.hpp"
#include "sampler_checks.hpp"
#include "support/dense_reference.hpp"
#include "support/examples.hpp"

namespace codonbayes {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

const Model& mutsel_ne() { return model_named("mutsel-ne"); }
const Model& node_omega() { return model_named("node-omega"); }

// ((n2, n3)n1, (n5, (n7, n8)n6)n4)root
const std::vector<int> kRootedParents{0, 1, 1, 0, 4, 4, 6, 6};
const std::vector<double> kDurations{0.6, 0.4, 0.4, 0.25, 0.75, 0.5, 0.25, 0.25};
const Trait kComplete{"mass", {1, 2, 3, 4, 6}};
const Trait kWithGaps{"span", {NAN, 0.5, 0.2, NAN, 0.1}};

Analysis rooted_on_gaps(const Model& model, std::size_t sites, const std::vector<double>& lengths = {}) {
  const Tree tree = tree_from_parents(kRootedParents, lengths);
  return {{{}, gaps_for(tree, sites), tree}, model.default_settings()};
}

/// Priors under which small data sets are neither empty of change nor saturated, and that do not depend on the data.
Analysis for_joint_test(const Model& model, std::size_t sites) {
  Analysis analysis = rooted_on_gaps(model, sites);
  analysis.settings["prior-root-rate-median"] = 0.5;
  analysis.settings["prior-root-rate-log-sd"] = 0.4;
  analysis.settings["prior-deviation-scale"] = 0.6;
  analysis.settings["prior-largest-change"] = 2.0;
  analysis.settings["prior-raw-traits"] = true;
  return analysis;
}

Analysis with_free_profiles() {
  Analysis analysis = for_joint_test(mutsel_ne(), 10);
  analysis.settings["prior-dp-concentration-mean"] = 2.0;
  analysis.settings["prior-base-concentration-mean"] = 10.0;
  return analysis;
}

TEST(DatedJointLaw, FreeProfilesWithTraitsAndCalibrations) {
  Analysis analysis = with_free_profiles();
  analysis.data.traits = {kComplete, kWithGaps};
  analysis.data.calibrations = {{0, 80, 100, 0.1, 0.2}, {1, 30, INFINITY}, {6, 10, 40, 0.0, 0.1}};
  expect_joint_law_is_kept(mutsel_ne(), analysis, 1500, 2);
}

TEST(DatedJointLaw, MeasuredProfilesWithFixedAges) {
  Analysis analysis = for_joint_test(mutsel_ne(), 10);
  analysis.data.tree = tree_from_parents(kRootedParents, kDurations);
  analysis.data.profiles = random_profiles(10, 0.5);
  analysis.settings["fixed-ages"] = true;
  analysis.settings["prior-root-ne-log-sd"] = 0.5;
  expect_joint_law_is_kept(mutsel_ne(), analysis, 1500, 2);
}

/// Every other site loses its codon at node 1, a tip, and its history there. A checkpoint has for each site its root,
/// its number of events, and each event's branch, position and two codons.
Simulation simulate_with_gaps_in_outgroup(Analysis analysis, std::uint64_t seed) {
  Simulation simulation = mutsel_ne().simulate(analysis, seed);
  Arrays checkpoint = simulation.truth->checkpoint();
  const std::vector<double> whole = std::exchange(checkpoint.at("histories"), {});
  std::vector<double>& cut = checkpoint.at("histories");
  auto next = whole.begin();
  for (std::size_t site = 0; next != whole.end(); ++site) {
    const double root = next[0];
    std::vector<double> events(next + 2, next + 2 + 4 * static_cast<int>(next[1]));
    next += 2 + std::ssize(events);
    if (site % 2 == 0) {
      simulation.data.alignment.at(0, site) = kMissing;
      while (!events.empty() && events[0] == 1) events.erase(events.begin(), events.begin() + 4);
      events.insert(events.begin(), {1, 0, root, kUnobserved});
    }
    cut.insert(cut.end(), {root, static_cast<double>(events.size()) / 4});
    cut.insert(cut.end(), events.begin(), events.end());
  }
  analysis.data = simulation.data;
  simulation.truth = mutsel_ne().make_sampler(analysis, {});
  simulation.truth->restore(checkpoint);
  // The stored likelihood is that of the whole alignment. The exact one of the rest is near enough to stand in.
  checkpoint.at("lnL_capped") = simulation.truth->state().front();
  simulation.truth->restore(checkpoint);
  return simulation;
}

// Most of this tree is the path through its root, along which the root slides.
TEST(DatedJointLaw, MeasuredProfilesWithAGappyOutgroup) {
  Model model = mutsel_ne();
  model.simulate = simulate_with_gaps_in_outgroup;
  Analysis analysis = for_joint_test(model, 40);
  analysis.data.tree = tree_from_parents({0, 0, 2, 2});
  analysis.data.alignment = gaps_for(analysis.data.tree, 40);
  analysis.data.profiles = random_profiles(40, 0.7);
  analysis.settings["prior-root-ne-log-sd"] = 0.5;
  expect_joint_law_is_kept(model, analysis, 600, 2);
}

TEST(DatedJointLaw, FreeProfilesWithClassesOfNe) {
  Analysis analysis = with_free_profiles();
  for (const int node : {6, 7, 8}) analysis.data.tree.nodes[node].mark = 1;
  analysis.data.tree.nodes[1].mark = 3;
  expect_joint_law_is_kept(mutsel_ne(), analysis, 1500, 2);
}

TEST(DatedJointLaw, CutProfilesOfFixedConcentrationWithAFixedCovariance) {
  Analysis analysis = with_free_profiles();
  analysis.settings["max-components"] = 3L;
  analysis.settings["prior-largest-change"] = 4.0;
  analysis.fixed = {{"base_concentration", {15}}, {"covariance", {1.5, 0.2, 0.2, 0.1}}};
  expect_joint_law_is_kept(mutsel_ne(), analysis, 1000, 2);
}

TEST(DatedJointLaw, OmegaWithAPolytomy) {
  Analysis analysis = for_joint_test(node_omega(), 30);
  analysis.data.tree = tree_from_parents({0, 1, 1, 0, 4, 4, 4});
  analysis.data.alignment = gaps_for(analysis.data.tree, 30);
  analysis.data.traits = {kWithGaps};
  analysis.settings["prior-root-omega-log-sd"] = 0.7;
  expect_joint_law_is_kept(node_omega(), analysis, 2500, 2);
}

TEST(DatedJointLaw, ClassesOfOmegaUnderBayesCodesCovariance) {
  Analysis analysis = for_joint_test(node_omega(), 30);
  analysis.data.tree.nodes[4].mark = 1;
  analysis.data.traits = {kComplete};
  analysis.settings["prior-deviation-scale"] = 1.0;
  analysis.settings["prior-bayescode-covariance"] = true;
  analysis.settings["prior-root-omega-log-sd"] = 0.7;
  expect_joint_law_is_kept(node_omega(), analysis, 2500, 2);
}

TEST(DatedJointLaw, OneScaleAndMoreDegreesOfFreedom) {
  Analysis analysis = for_joint_test(node_omega(), 10);
  analysis.settings["prior-deviation-scale"] = 1.0;
  for (const char* flag : {"prior-bayescode-covariance", "prior-wishart-one-scale", "record-covariance-scales"})
    analysis.settings.at(flag) = true;
  analysis.settings.at("prior-wishart-extra-degrees") = 3L;
  analysis.settings["prior-root-omega-log-sd"] = 0.7;
  expect_joint_law_is_kept(node_omega(), analysis, 1500, 2);
  const Quantities draw = named_draw(*node_omega().simulate(analysis, 1).truth);
  EXPECT_EQ(draw.at("covariance_scale[log_omega]"), draw.at("covariance_scale[log_mutation_rate]"));
}

/// P(|t| < x) with two degrees of freedom.
double half_t(double x) { return x / std::sqrt(2 + x * x); }

TEST(DatedPrior, IsThePosteriorOfGaps) {
  for (const Model* model : {&mutsel_ne(), &node_omega()}) {
    Analysis analysis = rooted_on_gaps(*model, 3);
    analysis.data.traits = {{"unseen", std::vector<double>(5, NAN)}};
    analysis.settings["prior-largest-change"] = 100.0;
    const std::string effect = model == &mutsel_ne() ? "log_ne" : "log_omega";
    const std::string of_effect = fmt::format("covariance[{0},{0}]", effect);
    const auto standardised_change = [effect, of_effect](const Quantities& draw) {
      const double variance = draw.at(of_effect) * draw.at("age[n6]");
      return std::pow(draw.at(effect + "[n7]") - draw.at(effect + "[n6]"), 2) / variance;
    };
    expect_prior_means(*model, analysis, 1000,
                       {share_below(of_effect, 1, half_t(1)),
                        share_below("covariance[log_mutation_rate,log_mutation_rate]", 0.04, half_t(0.2)),
                        share_below("covariance[unseen,unseen]", 9, half_t(3)),
                        share_below("correlation[" + effect + ",unseen]", 0.6, 0.8),
                        share_below("log_mutation_rate[root]", std::log(0.3) + 2, 0.841345),
                        share_below("traits[root,unseen]", -3, 1 - 0.841345),
                        // n1 is uniform; n4 and n6 are the larger and the smaller of two uniform numbers.
                        share_below("age[n1]", 0.3, 0.3),
                        share_below("age[n4]", 0.5, 0.25),
                        share_below("age[n6]", 0.5, 0.75),
                        {"standardised change", standardised_change, 1}});
  }
}

TEST(DatedPrior, PutsTheStatedMassBeyondSoftBoundsAndNoneBeyondHardOnes) {
  Analysis analysis = rooted_on_gaps(node_omega(), 50);
  analysis.data = node_omega().simulate(for_joint_test(node_omega(), 50), 1).data;
  analysis.data.traits = {kComplete};
  analysis.data.calibrations = {{0, 60, 100, 0.1, 0.2}};
  analysis.settings["prior-only"] = true;
  expect_prior_means(node_omega(), analysis, 1000,
                     {share_below("age[root]", 60, 0.1), share_below("age[root]", 80, 0.45),
                      share_below("age[root]", 100, 0.8), share_below("log_omega[root]", std::log(0.3), 0.5)});

  // n1 is below 20 with probability 20 / root, which weighs the root's age by its inverse.
  analysis.data.calibrations = {{0, 40, 160}, {1, 0, 20}};
  analysis.settings["calibration-tail"] = 0.0;
  expect_prior_means(node_omega(), analysis, 1000,
                     {share_below("age[root]", 80, 0.5), share_below("age[n1]", 15, 0.75)});
}

TEST(DatedPrior, FollowsItsOptionsAndTheScaleOfEachTrait) {
  Analysis analysis = rooted_on_gaps(mutsel_ne(), 1);
  analysis.data.profiles = random_profiles(1, 1);
  analysis.data.tree.nodes[4].mark = 1;
  analysis.data.traits = {{"grams", {1e6, 3e6, NAN, NAN, 5e6}}};
  analysis.settings["prior-only"] = true;
  analysis.settings["prior-class-log-sd"] = 0.3;
  analysis.settings["prior-deviation-scale"] = 0.1;
  analysis.settings["prior-root-ne-median"] = 2.0;
  analysis.settings["prior-root-ne-log-sd"] = 0.5;
  // Under a root that is all but fixed at 100, n1 is uniform times a density that is 1 above 90, and falls to a tenth
  // of its tail's mass at 81.
  analysis.data.calibrations = {{0, 99.99, 100.01, 0.0, 0.0}, {1, 90, INFINITY}};
  const double tail = 90 * std::log(0.9) / std::log(0.1);
  expect_prior_means(
      mutsel_ne(), analysis, 1000,
      {share_below("class_log_ratio[1]", 0.3, 0.841345), share_below("log_ne[root]", std::log(2) + 0.5, 0.841345),
       share_below("traits[root,grams]", 3e6 + 3 * 2e6, 0.841345),
       share_below("covariance[grams,grams]", 2e5 * 2e5, half_t(1)), share_below("age[n1]", 90, tail / (tail + 10)),
       share_below("age[n1]", 81, 0.1 * tail / (tail + 10))});
}

TEST(Dated, DrawsTraitsAcrossABranchOfNoLength) {
  // With n4 at the root's age, the root, n1 and n6 have their Brownian law given tips that are all 0 but one.
  Analysis analysis = rooted_on_gaps(node_omega(), 1, {0.5, 0.5, 0.5, 1e-8, 1, 0.5, 0.5, 0.5});
  analysis.data.traits = {{"size", {0, 0, 3, 0, 0}}};
  analysis.settings["fixed-ages"] = true;
  analysis.settings["prior-root-trait-sd"] = 1e4;
  analysis.fixed["covariance"] = {0.1, 0, 0, 0, 0.1, 0, 0, 0, 1};
  // Each cherry informs the root with variance 0.75, and the lone tip with variance 1.
  const double precision = 1 + 2 / 0.75;
  expect_prior_means(node_omega(), analysis, 300,
                     {share_below("traits[n4,size]", 3 / precision + 1 / std::sqrt(precision), 0.841345)});
}

TEST(Dated, SimulatesTraitsGivenFixedValuesThatTheyCovaryWith) {
  Analysis analysis = rooted_on_gaps(node_omega(), 1, kDurations);
  analysis.fixed = {{"covariance", {1, 0, -1, 0, 0.1, 0, -1, 0, 1.000001}},
                    {"log_omega", {0, 1, 2, 0, -1, 0, 0, 0, 0}}};
  const Quantities truth = named_draw(*node_omega().simulate(analysis, 1).truth);
  EXPECT_NEAR(truth.at("traits[n2,trait1]") - truth.at("traits[n4,trait1]"), -3, 0.01);
}

TEST(Dated, IsReproducible) {
  Analysis analysis = for_joint_test(mutsel_ne(), 300);
  analysis.data.traits = {kWithGaps};
  analysis.data.calibrations = {{0, 80, 100}};
  analysis.data = mutsel_ne().simulate(analysis, 1).data;
  expect_reproducible(mutsel_ne(), analysis);
  expect_reproducible(node_omega(), {analysis.data, node_omega().default_settings()});
}

TEST(Dated, LikelihoodAndPredictedOmegaAreThoseOfDenseMatrices) {
  const std::vector<double> log_values{0.3, -0.9, 0.5, -0.9, 0.1, 1.4, 0.2, -0.3, 0.7};
  for (const Model* model : {&mutsel_ne(), &node_omega()}) {
    const bool is_ne = model == &mutsel_ne();
    Analysis analysis = rooted_on_gaps(*model, 4, kDurations);
    if (is_ne) analysis.data.profiles = random_profiles(4, 0.3);
    analysis.fixed = {{"nucleotide_frequencies", {0.1, 0.2, 0.3, 0.4}},
                      {"exchangeabilities", {1, 4, 1, 2, 5, 1}},
                      {"log_mutation_rate", {0, 0, 0, 0, 0, std::log(2), 0, 0, 0}},
                      {is_ne ? "log_ne" : "log_omega", log_values}};
    const Simulation simulation = model->simulate(analysis, 1);
    const Dataset& data = analysis.data = simulation.data;

    double log_likelihood = 0;
    double last_branch_omega0 = 0;
    for (std::size_t site = 0; site < data.alignment.sites; ++site) {
      dense::Parameters parameters{data.code, {0.1, 0.2, 0.3, 0.4}, {1, 4, 1, 2, 5, 1}, {}};
      for (int a = 0; a < kAminoAcids && is_ne; ++a) parameters.log_profile[a] = std::log(data.profiles[site][a]);
      double& value = is_ne ? parameters.population_size : parameters.omega;
      value = std::exp(log_values[0]);
      const dense::Vector root = dense::equilibrium(parameters);
      std::vector<dense::Matrix> transitions(1);
      for (int node = 1; node < data.tree.size(); ++node) {
        const double top = log_values[kRootedParents[node - 1]];
        const double bottom = log_values[node];
        value = top == bottom ? std::exp(top) : (std::exp(top) - std::exp(bottom)) / (top - bottom);
        transitions.push_back(dense::exponential(dense::generator(parameters), kDurations[node - 1]));
      }
      log_likelihood += dense::site_log_likelihood(data.tree, data.alignment, data.code, site, root, transitions);
      last_branch_omega0 += dense::omega0(parameters) / static_cast<double>(data.alignment.sites);
    }
    EXPECT_NEAR(model->log_likelihood(analysis), log_likelihood, 1e-7);
    const Quantities truth = named_draw(*simulation.truth);
    EXPECT_NEAR(truth.at(is_ne ? "branch_omega0[n8]" : "branch_omega[n8]"), last_branch_omega0, 1e-4);
    EXPECT_NEAR(truth.at("age[n4]"), 0.75, 1e-12);
    EXPECT_NEAR(truth.at("branch_length[n5]"), 0.75 / std::log(2), 1e-9);
    EXPECT_NEAR(truth.at(is_ne ? "log_ne_centred[root]" : "log_omega_centred[root]"), 0.3 - 1.4 / 5, 1e-12);
  }
}

TEST(Dated, SimulatesTheTraitsThatAFixedCovarianceImplies) {
  Analysis analysis = rooted_on_gaps(node_omega(), 1, kDurations);
  analysis.fixed["covariance"] = {1, 0, -0.6, 0, 0.25, 0.2, -0.6, 0.2, 1};
  const Simulation simulation = node_omega().simulate(analysis, 1);
  const Quantities truth = named_draw(*simulation.truth);
  ASSERT_EQ(simulation.data.traits.size(), 1);
  EXPECT_EQ(simulation.data.traits[0].values[4], truth.at("traits[n8,trait1]"));
  EXPECT_NEAR(truth.at("correlation[log_mutation_rate,trait1]"), 0.4, 1e-12);
  EXPECT_NEAR(truth.at("partial_correlation[log_omega,trait1]"), -0.6 / std::sqrt(1 - 0.16), 1e-12);
}

TEST(Dated, TakesTiedAndSkewedTraits) {
  Analysis analysis = rooted_on_gaps(node_omega(), 1);
  analysis.data.traits = {{"litter", {1, 1, 4, 6, 1}}, {"maturity", {2, 2, 0.5, NAN, 2}}};
  EXPECT_NO_THROW(node_omega().make_sampler(analysis, {}));
  analysis.data.traits = {{"adult", {20, 300, 1800, 1.36e8, NAN}}, {"newborn", {1.2, 6, 40, 2e6, NAN}}};
  EXPECT_NO_THROW(node_omega().make_sampler(analysis, {}));
}

TEST(Dated, NamesWhatIsWrongWithItsInputs) {
  const auto refuses = [](const std::function<void(Analysis&)>& spoil, const std::string& text) {
    Analysis analysis = rooted_on_gaps(mutsel_ne(), 3, kDurations);
    spoil(analysis);
    EXPECT_THAT([&] { mutsel_ne().make_sampler(analysis, {}); }, ThrowsMessage<InputError>(HasSubstr(text)));
  };
  refuses([](Analysis& analysis) { analysis.data.tree = tree_from_parents({0, 0, 0, 3, 3, 3}); }, "--outgroup");
  refuses([](Analysis& analysis) { analysis.data.calibrations = {{1, 10, 20}}; }, "row for n2 and n8");
  refuses(
      [](Analysis& analysis) {
        analysis.data.traits = {{"legs", {4, 4, NAN, 4, 4}}};
      },
      "'legs' has the same value");
  const auto refuses_traits = [&](const std::vector<Trait>& traits, const std::string& text) {
    refuses([&](Analysis& analysis) { analysis.data.traits = traits; }, text);
  };
  refuses_traits({{"lone", {NAN, 2, NAN, NAN, NAN}}}, "only one taxon");
  refuses_traits({kComplete, kWithGaps, {"grams", {7.9, 8.9, NAN, 10.9, 12.9}}}, "'grams' is 'mass' in other units");
  refuses_traits({kComplete, {"b", {1, 0, 0, 2, 1}}, {"sum", {2, 2, 3, 6, 7}}},
                 "'sum' is a linear function of 'mass', 'b'");
  refuses([](Analysis& analysis) { analysis.settings["prior-class-log-sd"] = 2.0; }, "--foreground");
  refuses([](Analysis& analysis) { analysis.fixed["covariance"] = {1, 2, 2, 1}; }, "positive definite");
  refuses([](Analysis& analysis) { analysis.fixed["log_ne"] = std::vector(9, 1.0); }, "0 at the root");
  refuses(
      [](Analysis& analysis) {
        analysis.settings["fixed-ages"] = true;
        analysis.data.tree.nodes[7].length = 0.1;
      },
      "'n7' is 0.85");
}

}  // namespace
}  // namespace codonbayes
