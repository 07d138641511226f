#include "codonbayes/fit/fit.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "codonbayes/numeric/parallel.hpp"
#include "dense_omega.hpp"
#include "small_fits.hpp"
#include "support/every_target.hpp"

namespace codonbayes {
namespace {

Dataset simulated(const std::string& model, Arrays values, std::size_t sites) {
  Tree tree = tree_from_parents({0, 1, 1, 0, 0}, {0.3, 0.4, 0.2, 0.5, 0.6});
  tree.nodes[5].mark = 1;
  values["kappa"] = {3};
  return model_named(model)
      .simulate(analysis_of(model, {GeneticCode(), gaps_for(tree, sites), tree}, {}, values), 1)
      .data;
}

void expect_reference_likelihood(const Dataset& data) {
  Analysis analysis =
      dense::analysis("branch-site-a", {{"p0", {0.6}}, {"p1", {0.2}}, {"omega0", {0.1}}, {"omega2", {4}}});
  analysis.data = data;
  const std::vector<double> sites =
      dense::OmegaTree(analysis.data, dense::kBranchSiteClasses).likelihoods(dense::kBranchSiteClasses);
  double expected = 0;
  for (const double site : sites) expected += std::log(site);
  on_every_target([&] { EXPECT_NEAR(model_named("branch-site-a").log_likelihood(analysis), expected, 1e-9); });
}

/// Pruning moves its root. One branch is so long that its matrix is squared, and two are all but 0.
Dataset ladder_gene(int marked) {
  Tree tree = tree_from_parents({0, 0, 2, 2, 4, 4, 6, 6, 8, 8}, {0.1, 0.2, 30, 0.05, 0.3, 0.1, 4, 0.2, 1e-5, 1e-4});
  tree.nodes[marked].mark = 1;
  const Alignment alignment = alignment_from_columns(tree, {"AAA AAG AGA AAA AAA AAA", "CTG TTA CTC --- ATG ATG",
                                                            "GGT GGC GGA/GGG GAT CAT TGG", "TCA AGC TCA CCA CCT CCG"});
  return {GeneticCode(), alignment, tree};
}

TEST(OmegaLikelihood, MatchesTheDenseReference) {
  expect_reference_likelihood(small_gene());
  for (const int marked : {1, 3, 9}) expect_reference_likelihood(ladder_gene(marked));
}

void expect_exact_gradient(const std::string& model, const Settings& settings, const Dataset& data = small_gene(),
                           const std::vector<double>& lengths = {0, 0.1, 0.3, 0.05, 1.5, 0.2, 0.4, 0.05}) {
  SCOPED_TRACE(model);
  const auto objective = objective_of(model, data, settings);
  const Point point = objective->point_at({{}, lengths});
  std::vector<double> gradient(point.size());
  objective->log_likelihood(point, gradient);
  for (std::size_t place = 0; place < point.size(); ++place) {
    Point above = point;
    Point below = point;
    above[place] += 1e-4;
    below[place] -= 1e-4;
    const double slope = (objective->log_likelihood(above, {}) - objective->log_likelihood(below, {})) / 2e-4;
    EXPECT_NEAR(gradient[place], slope, 1e-5) << "coordinate " << place;
  }
}

TEST(OmegaObjective, GradientsMatchFiniteDifferences) {
  on_every_target([] { expect_exact_gradient("branch-site-a", {}); });
  for (const int marked : {3, 9})
    expect_exact_gradient("branch-site-a", {}, ladder_gene(marked), {0, 0.1, 0.2, 40, 0.05, 0.3, 25, 4, 0.2, 0.1, 0.1});
  expect_exact_gradient("branch-site-a", {{"synonymous-classes", 2L}});
  expect_exact_gradient("m8", {{"nucleotide-model", std::string("gtr")}});
  expect_exact_gradient("clade-c", {{"synonymous-classes", 3L}});
  expect_exact_gradient("m3", {{"frequencies", std::string("equal")}});
  expect_exact_gradient("free-ratio", {{"frequencies", std::string("f1x4")}, {"rate-form", std::string("mg")}});
  expect_exact_gradient("fmutsel0", {{"fitness", std::string("estimated")}});
}

TEST(OmegaObjective, RoughValuesAreNearTheExactOnes) {
  // So many taxa differ that single precision must scale its rows.
  std::vector<int> parents;
  for (int tip = 0; tip < 40; ++tip) parents.insert(parents.end(), 2, 2 * tip);
  Tree ladder = tree_from_parents(parents, std::vector(parents.size(), 1.0));
  ladder.nodes[5].mark = 1;
  const Arrays values{{"kappa", {3}}, {"omega", {0.5}}};
  const Dataset large =
      model_named("m0").simulate(analysis_of("m0", {GeneticCode(), gaps_for(ladder, 60), ladder}, {}, values), 1).data;
  for (const Dataset& data : {small_gene(), large}) {
    const auto objective = objective_of("branch-site-a", data);
    Estimates estimates = objective->estimates_at(objective->point_at({}));
    estimates.lengths[2] = 30;
    estimates.lengths[3] = 1e-9;
    const Point point = objective->point_at(estimates);
    Point exact(point.size());
    const double value = objective->log_likelihood(point, exact);
    on_every_target([&] {
      Point rough(point.size());
      EXPECT_NEAR(objective->rough_log_likelihood(point, rough).value_or(0), value, 1e-6 * -value);
      for (std::size_t place = 0; place < point.size(); ++place)
        EXPECT_NEAR(rough[place], exact[place], 1e-3 * (1 + std::abs(exact[place]))) << "coordinate " << place;
    });
  }
}

TEST(OmegaObjective, EveryNullIsASpecialCaseOfItsAlternative) {
  const Dataset data = simulated("m0", {{"omega", {0.5}}}, 40);
  const Settings settings{{"fitness", std::string("estimated")}};
  int pairs = 0;
  for (const Model& model : models()) {
    if (!model.make_objective || model.alphabet != Alphabet::kCodon) continue;
    const auto alternative = objective_of(model.name, data, settings);
    for (const Nesting& nesting : alternative->nestings()) {
      const auto null = objective_of(nesting.null, data, settings);
      Estimates estimates = null->estimates_at(null->point_at({}));
      const double expected = null->log_likelihood(null->point_at(estimates), {});
      nesting.embed(estimates.values);
      EXPECT_NEAR(alternative->log_likelihood(alternative->point_at(estimates), {}), expected, 1e-6)
          << nesting.null << " in " << model.name;
      ++pairs;
    }
  }
  EXPECT_GE(pairs, 11);
}

TEST(OmegaObjective, RootBranchesMergeUnlessTheirClassesDiffer) {
  Dataset data = small_gene();
  const std::size_t merged = objective_of("branch", data)->bounds().size();
  EXPECT_EQ(merged, 3 + 6);
  data.tree.nodes[1].mark = 1;
  EXPECT_EQ(objective_of("branch", data)->bounds().size(), merged + 1);
}

TEST(Fit, RecoversSimulatedValuesWithinTheirErrors) {
  const Fit fit =
      fit_of("branch", simulated("branch", {{"omega_background", {0.2}}, {"omega_foreground", {1.5}}}, 3000));
  const std::array truth{2.0, 3.0, 0.2, 1.5};
  ASSERT_EQ(fit.quantities.size(), truth.size());
  EXPECT_TRUE(fit.converged);
  for (std::size_t one = 0; one < truth.size(); ++one) {
    EXPECT_NEAR(fit.quantities[one].value, truth[one], 4 * fit.standard_errors[one]) << fit.quantities[one].name;
    EXPECT_LT(fit.standard_errors[one], 0.25 * truth[one]);
  }
}

TEST(Fit, StandardErrorsMatchTheProfileLikelihood) {
  const Dataset data = simulated("m1a", {{"p0", {0.7}}, {"omega0", {0.1}}}, 1000);
  const Fit fit = fit_of("m1a", data);
  EXPECT_NEAR(fit.estimates.values.at("p0"), 0.7, 4 * fit.standard_errors.at(2));
  for (std::size_t one = 1; one < fit.quantities.size(); ++one) {
    // Half a standard error either way costs an eighth, with all else fitted again.
    double drops = 0;
    for (const double side : {-0.5, 0.5}) {
      const Arrays fixed{{fit.quantities[one].name, {fit.quantities[one].value + side * fit.standard_errors[one]}}};
      const auto held = model_named("m1a").make_objective(analysis_of("m1a", data, {}, fixed));
      drops += fit.log_likelihood - held->log_likelihood(held->point_at(maximise(*held, {})), {});
    }
    EXPECT_NEAR(drops, 0.25, 0.01) << fit.quantities[one].name;
  }
}

TEST(Fit, DoesNotDependOnTheThreads) {
  const Dataset data = simulated("m1a", {{"p0", {0.7}}, {"omega0", {0.1}}}, 30);
  const Fit alone = fit_of("m2a", data);
  with_threads(3, [&] {
    const Fit shared = fit_of("m2a", data);
    EXPECT_EQ(shared.estimates.values, alone.estimates.values);
    EXPECT_EQ(shared.sites.front().values, alone.sites.front().values);
  });
}

TEST(SynonymousRates, AreRecoveredFromASimulation) {
  const Tree tree = tree_from_parents(std::vector(12, 0), std::vector(12, 0.3));
  const Settings settings{{"synonymous-classes", 3L}};
  const Arrays truth{{"kappa", {2}}, {"omega", {0.3}}, {"synonymous_shape", {0.7}}};
  const Dataset data = model_named("m0")
                           .simulate(analysis_of("m0", {GeneticCode(), gaps_for(tree, 500), tree}, settings, truth), 1)
                           .data;
  const auto objective = objective_of("m0", data, settings);
  const Fit fit = describe_fit("m0", *objective, maximise(*objective, {}));
  EXPECT_NEAR(fit.quantities[0].value, 3.6, 4 * fit.standard_errors[0]);
  for (std::size_t one = 1; one < fit.quantities.size(); ++one) {
    EXPECT_NEAR(fit.quantities[one].value, truth.at(fit.quantities[one].name)[0], 4 * fit.standard_errors[one]);
  }
  EXPECT_GT(fit.log_likelihood, fit_of("m0", data).log_likelihood + 20);
}

TEST(SynonymousRates, LeaveTheSiteProbabilitiesAloneIfTheyHardlyVary) {
  const auto sites = [](long classes) {
    const auto objective = objective_of("m2a", small_gene(), {{"synonymous-classes", classes}});
    return objective->site_columns(objective->point_at({{{"synonymous_shape", 99}}})).front().values;
  };
  const std::vector<double> plain = sites(1);
  const std::vector<double> split = sites(3);
  for (std::size_t site = 0; site < plain.size(); ++site) EXPECT_NEAR(split[site], plain[site], 0.002);
}

TEST(RatioTests, UseTheMixtureOnlyOnABoundary) {
  std::vector<Fit> fits(3);
  fits[0].model = "two less";
  fits[1].model = "one less";
  fits[1].optimised = 1;
  fits[2].optimised = 2;
  fits[2].log_likelihood = 3.841459 / 2;
  fits[2].nestings = {{"two less", {}}, {"one less", {}, /*on_boundary=*/true}, {"not fitted", {}}};
  const std::vector<RatioTest> tests = ratio_tests(fits);
  ASSERT_EQ(tests.size(), 2);
  EXPECT_NEAR(tests[0].p, std::exp(-3.841459 / 2), 1e-12);
  EXPECT_NEAR(tests[1].p, 0.025, 1e-7);
  fits[2].log_likelihood = 1e-6;
  EXPECT_EQ(ratio_tests(fits)[1].p, 1);
}

}  // namespace
}  // namespace codonbayes
