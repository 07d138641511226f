// The samplers of the models of omega.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "../../models/define_omega_model.hpp"
#include "codonbayes/core/error.hpp"
#include "sampler_checks.hpp"
#include "support/examples.hpp"
#include "support/sample_mean.hpp"

namespace codonbayes {
namespace {

/// ((A, B#1), (C, (D, E)#1)). The branches at the root merge, unless one of them is marked too.
Analysis marked_on_gaps(const Model& model, std::size_t sites, const Settings& changes = {},
                        bool marked_at_root = false) {
  Tree tree = tree_from_parents({0, 1, 1, 0, 4, 4, 6, 6});
  tree.nodes[3].mark = tree.nodes[6].mark = 1;
  tree.nodes[1].mark = marked_at_root ? 2 : 0;
  Analysis analysis{{{}, gaps_for(tree, sites), tree}, model.default_settings()};
  analysis.settings.at("prior-branch-median") = 0.2;
  analysis.settings.at("prior-branch-log-sd") = 0.4;
  for (const auto& [name, value] : changes) analysis.settings.at(name) = value;
  return analysis;
}

/// Counted frequencies would make the model depend on its data.
Analysis with_given_frequencies(Analysis analysis) {
  analysis.fixed["nucleotide_frequencies"] = {0.1, 0.2, 0.3, 0.4};
  return analysis;
}

/// FMutSel0 or FMutSel, with whatever it would count from its data counted from one fixed alignment.
Model fitness_model(bool by_codon) {
  const auto rates = [by_codon](const Analysis& analysis) {
    const Model& m0 = model_named("m0");
    static const Dataset kCounted = m0.simulate(with_given_frequencies(marked_on_gaps(m0, 2000)), 1).data;
    return fitness_rates(kCounted, analysis.settings, by_codon);
  };
  return define_omega_model("fitness", "", [](const Tree&) { return one_omega(); }, {fitness_rate_options(), rates});
}

void expect_joint_law(const std::string& name, const Settings& changes, bool marked_at_root, int replicates) {
  const Model& model = model_named(name);
  expect_joint_law_is_kept(model, with_given_frequencies(marked_on_gaps(model, 8, changes, marked_at_root)), replicates,
                           2);
}

using namespace std::string_literals;

TEST(FamilyJointLaw, OmegaByBranchWithSynonymousClasses) {
  expect_joint_law("branch", {{"synonymous-classes", 2L}, {"nucleotide-model", "gtr"s}}, /*marked_at_root=*/true, 1000);
}

TEST(FamilyJointLaw, PositiveSelectionOnSomeBranches) {
  expect_joint_law("branch-site-a", {{"prior-selection-sd", 3.0}, {"rate-form", "mg"s}}, false, 1000);
}

TEST(FamilyJointLaw, ClassesThatChangePlaces) {
  expect_joint_law("clade-d", {{"prior-weight-shape", 2.0}}, false, 1000);
}

TEST(FamilyJointLaw, GapsAcrossClassesOfBranches) {
  const Model& model = model_named("branch-site-a");
  Analysis analysis = with_given_frequencies(marked_on_gaps(model, 8, {{"prior-selection-sd", 3.0}}));
  Tree& tree = analysis.data.tree = tree_from_parents({0, 0, 2, 2, 0, 5, 5, 7, 7});
  tree.nodes[7].mark = tree.nodes[8].mark = 1;
  analysis.data.alignment = gaps_for(tree, 40);
  expect_joint_law_is_kept(model, analysis, 1500, 2, /*with_gaps=*/true);
}

TEST(FamilyJointLaw, ObservedFitnesses) {
  const Model model = fitness_model(/*by_codon=*/false);
  expect_joint_law_is_kept(model, marked_on_gaps(model, 8), 700, 2);
}

// Half a minute: --gtest_also_run_disabled_tests --gtest_filter='*EveryModel'
TEST(FamilyJointLaw, DISABLED_EveryModel) {
  for (const Model& model : models()) {
    if (!model.make_sampler || !model.make_objective || model.name.starts_with("fmutsel")) continue;
    SCOPED_TRACE(model.name);
    expect_joint_law(model.name, {{"synonymous-classes", model.name == "m2a" ? 2L : 1L}}, model.name == "clade-c",
                     2500);
  }
  for (const bool by_codon : {false, true}) {
    const Model model = fitness_model(by_codon);
    expect_joint_law_is_kept(model, marked_on_gaps(model, 8, {{"fitness", "estimated"s}}), 1000, 1);
  }
}

double normal_below(double deviate) { return std::erfc(-deviate / std::numbers::sqrt2) / 2; }

TEST(FamilyPrior, IsThePosteriorOfGaps) {
  const auto omega_below = [](double cut) { return normal_below(std::log(cut / 0.3) / 1.5); };
  const Model& m2a = model_named("m2a");
  expect_prior_means(
      m2a, marked_on_gaps(m2a, 1, {{"prior-selection-probability", 0.7}}), 500,
      {share_below("kappa", 1, normal_below(std::log(1 / 2.5) / 1.25)),
       share_below("omega0", 0.1, omega_below(0.1) / omega_below(1)), share_below("p2", 0.2, 1 - 0.8 * 0.8),
       share_below("p_positive", 0.5, 0.3), share_below("omega2", 7, 0.3 + 0.7 * (2 * normal_below(1) - 1)),
       share_below("branch_length_mean", 0.3, normal_below(std::log(0.3 / 0.2) / 0.4))});
  // The lowest and the highest of three.
  const Model& m3 = model_named("m3");
  expect_prior_means(m3, marked_on_gaps(m3, 1), 500,
                     {share_below("omega0", 0.1, 1 - std::pow(1 - omega_below(0.1), 3)),
                      share_below("omega2", 1, std::pow(omega_below(1), 3))});
  const Model& free_ratio = model_named("free-ratio");
  expect_prior_means(free_ratio, marked_on_gaps(free_ratio, 1), 300, {share_below("omega_n2", 1, omega_below(1))});
}

const std::vector<double>& site_column(const Sampler& sampler, const Values& state, const std::string& column) {
  const auto& variables = sampler.schema().state;
  return state.at(std::ranges::find(variables, column, &Variable::column) - variables.begin());
}

// At the true parameters and histories, a conditional probability and its event are uncorrelated with their difference.
TEST(FamilySites, ProbabilityIsCalibrated) {
  const Model& model = model_named("branch-site-a");
  const Analysis analysis = marked_on_gaps(model, 50, {{"synonymous-classes", 2L}});
  SampleMean error;
  SampleMean error_by_probability;
  SampleMean certain;
  for (int seed = 0; seed < 100; ++seed) {
    const Simulation simulation = model.simulate(analysis, seed);
    const Values state = simulation.truth->state();
    for (std::size_t site = 0; site < analysis.data.alignment.sites; ++site) {
      const double probability = site_column(*simulation.truth, state, "p_positive")[site];
      const double event = site_column(*simulation.truth, state, "omega")[site] > 1 ? 1 : 0;
      error.add(event - probability);
      error_by_probability.add((event - probability) * probability);
      certain.add(probability > 0.95 ? 1 : 0);
    }
  }
  EXPECT_TRUE(error.agrees_with(0));
  EXPECT_TRUE(error_by_probability.agrees_with(0));
  EXPECT_GT(certain.mean(), 0.02);
}

// The dense likelihood of `fit` shares no kernel with the sampler, and takes lengths in substitutions per codon.
TEST(Family, ReportsTheLikelihoodOfItsDraws) {
  for (const std::string name : {"free-ratio", "branch"}) {
    const Model& model = model_named(name);
    Analysis analysis = with_given_frequencies(marked_on_gaps(model, 30, {}, /*marked_at_root=*/true));
    const Simulation simulation = model.simulate(analysis, 3);
    analysis.data.alignment = simulation.data.alignment;
    const Quantities truth = named_draw(*simulation.truth);
    for (const auto& [parameter, value] : truth) {
      if (parameter == "kappa" || parameter.starts_with("omega")) analysis.fixed[parameter] = {value};
    }
    for (Node& node : std::span(analysis.data.tree.nodes).subspan(1)) {
      const auto length = truth.find("branch_length[" + node.name + "]");
      node.length = length == truth.end() ? 1e-12 : length->second;  // One of two that merge.
    }
    const auto& states = simulation.truth->schema().state;
    const double reported =
        simulation.truth->state()[std::ranges::find(states, "lnL", &Variable::name) - states.begin()][0];
    EXPECT_NEAR(reported, model.log_likelihood(analysis), 30 * 1e-4) << name;
  }
}

TEST(Family, HoldsFixedValues) {
  const Model& model = model_named("m2a");
  Analysis analysis = marked_on_gaps(model, 20);
  analysis.data = model.simulate(analysis, 1).data;
  analysis.fixed = {{"p2", {0}}, {"kappa", {3}}, {"branch_length_mean", {0.1}}};
  const auto sampler = model.make_sampler(analysis, {});
  for (std::uint64_t iteration = 0; iteration < 5; ++iteration) sampler->advance({iteration, true});
  const Quantities draw = named_draw(*sampler);
  for (const auto& [name, value] : analysis.fixed) EXPECT_EQ(draw.at(name), value[0]) << name;
  EXPECT_NEAR(draw.at("p0") + draw.at("p1"), 1, 1e-12);
  EXPECT_EQ(site_column(*sampler, sampler->state(), "p_positive"), std::vector<double>(20));

  analysis.fixed["omega_s"] = {2};
  EXPECT_THROW(model.make_sampler(analysis, {}), InputError);
}

TEST(Family, GivesNamesThatARunFileCanHold) {
  const Model& model = model_named("free-ratio");
  Analysis analysis = marked_on_gaps(model, 1);
  analysis.data.tree.nodes[2].name = "A/1";
  analysis.data.tree.nodes[3].name = "A_1";
  analysis.fixed = {{"omega_A/1", {2}}, {"omega_A_1", {3}}};
  const Quantities draw = named_draw(*model.make_sampler(analysis, {}));
  EXPECT_EQ(draw.at("omega_A_1_"), 2);
  EXPECT_EQ(draw.at("branch_omega[A/1]"), 2);
  EXPECT_EQ(draw.at("omega_A_1"), 3);
}

TEST(Family, IsReproducible) {
  for (const std::string name : {"m8", "free-ratio"}) {
    const Model& model = model_named(name);
    Analysis analysis = marked_on_gaps(model, 300, {{"synonymous-classes", 2L}});
    analysis.data = model.simulate(analysis, 1).data;
    expect_reproducible(model, analysis);
  }
}

}  // namespace
}  // namespace codonbayes
