// Bayesian dating of nucleotides and amino acids.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "codonbayes/blocks/birth_death.hpp"
#include "codonbayes/process/substitution_models.hpp"
#include "sampler_checks.hpp"
#include "support/dense_reference.hpp"
#include "support/examples.hpp"
#include "support/sample_mean.hpp"

namespace codonbayes {
namespace {

Analysis dating_of(const Model& model, const std::vector<int>& parents, std::size_t sites, Settings settings) {
  const Tree tree = tree_from_parents(parents);
  Analysis analysis{{.code = {}, .alignment = gaps_for(tree, sites), .tree = tree}, std::move(settings)};
  analysis.data.alignment.alphabet = model.alphabet.value_or(Alphabet::kNucleotide);
  analysis.settings.merge(model.default_settings());
  return analysis;
}

/// (((3,4)2,5)1,(7,(9,10)8)6), with bounds of every kind, in two partitions of unequal size.
Analysis six_dated_taxa(const Model& model, const std::string& clock, Settings settings = {}) {
  settings.merge(Settings{{"clock", clock},
                          {"state-frequencies", std::string("estimated")},
                          {"calibration-tail", 0.1},
                          {"prior-birth", 3.0},
                          {"prior-sampling", 0.6},
                          {"prior-rate-mean", 0.3},
                          {"prior-rate-shape", 4.0},
                          {"prior-rate-concentration", 3.0},
                          {"prior-sigma2-shape", 3.0},
                          {"prior-alpha-shape", 3.0}});
  Analysis analysis = dating_of(model, {0, 1, 2, 2, 1, 0, 6, 6, 8, 8}, 12, std::move(settings));
  analysis.data.calibrations = {{0, 1.5, 4}, {2, 0.4}, {6, 0.3, 1.6}};
  analysis.data.partitions = {{"x", {0, 1, 2, 4, 6, 8, 10}}, {"y", {3, 5, 7, 9, 11}}};
  return analysis;
}

double slow_dated_likelihood(const Dataset& data, const Quantities& draw, const Partition& partition) {
  const auto value = [&](const std::string& name) { return draw.at(fmt::format("{}[{}]", name, partition.name)); };
  dense::Vector frequencies{};
  for (int base = 0; base < 4; ++base)
    frequencies[base] = draw.at(fmt::format("nucleotide_frequencies[{},{}]", partition.name, "ACGT"[base]));
  dense::Matrix generator{};
  double flow = 0;
  for (int from = 0; from < 4; ++from) {
    for (int to = 0; to < 4; ++to) {
      if (from == to) continue;
      generator[from][to] = frequencies[to] * (std::abs(from - to) == 2 ? value("kappa") : 1);
      generator[from][from] -= generator[from][to];
      flow += frequencies[from] * generator[from][to];
    }
  }
  const double invariant = value("p_invariant");
  std::vector<double> speeds = gamma_rates(value("alpha"), 2);
  constexpr double kStill = 1e-100;
  speeds.push_back(kStill);
  std::vector<double> likelihoods(partition.sites.size());
  for (const double speed : speeds) {
    std::vector<dense::Matrix> transitions(1);
    for (const Node& node : std::span(data.tree.nodes).subspan(1)) {
      const double duration =
          draw.at("age[" + data.tree.nodes[node.parent].name + "]") - draw.at("age[" + node.name + "]");
      const double rate = draw.at(fmt::format("partition_rate[{},{}]", node.name, partition.name));
      transitions.push_back(dense::exponential(generator, duration * rate * speed / (1 - invariant) / flow));
    }
    for (std::size_t at = 0; at < likelihoods.size(); ++at) {
      likelihoods[at] += (speed == kStill ? invariant : (1 - invariant) / 2) *
                         std::exp(dense::site_log_likelihood(data.tree, data.alignment, data.code, partition.sites[at],
                                                             frequencies, transitions));
    }
  }
  double total = 0;
  for (const double likelihood : likelihoods) total += std::log(likelihood);
  return total;
}

TEST(Dating, LikelihoodIsThatOfTheReportedAgesAndRates) {
  const Model& model = model_named("hky85");
  Analysis analysis = six_dated_taxa(model, "autocorrelated", {{"gamma", 2L}, {"invariant", true}});
  analysis.data = model.simulate(analysis, 1).data;
  analysis.data.alignment.at(2, 3) = kMissing;
  const auto sampler = model.make_sampler(analysis, {});
  for (std::uint64_t iteration = 0; iteration < 5; ++iteration) sampler->advance({iteration, /*adapting=*/true});
  const Quantities draw = named_draw(*sampler);
  double expected = 0;
  for (const Partition& partition : analysis.data.partitions)
    expected += slow_dated_likelihood(analysis.data, draw, partition);
  EXPECT_NEAR(draw.at("lnL"), expected, 1e-8);
}

/// Yang and Rannala's (2006) distribution function of a node's age.
double birth_death_share_below(double age, double root, double birth, double death, double sampling) {
  const auto mass = [&](double time) {
    const double decay = std::exp((death - birth) * time);
    return (1 - decay) / (sampling * birth + (birth * (1 - sampling) - death) * decay);
  };
  return mass(age) / mass(root);
}

// In (((3,4)2,5)1,6), the conditional construction leaves node 1 the density of its calibration.
TEST(Dating, GapsGiveThePrior) {
  const Model& model = model_named("k80");
  Analysis analysis = dating_of(model, {0, 1, 2, 2, 1, 0}, 1,
                                {{"clock", std::string("independent")},
                                 {"gamma", 2L},
                                 {"prior-time-unit", 10.0},
                                 {"prior-birth", 2.0},
                                 {"prior-sampling", 0.5}});
  analysis.data.calibrations = {{0, 1000, 1000.001, 0, 0}, {1, 10, INFINITY, 0.2}};
  const auto cauchy_below = [](double age) {
    return 0.2 + 0.8 * (std::atan(age / 10 - 1.1) + std::atan(0.1)) / (std::numbers::pi / 2 + std::atan(0.1));
  };
  const auto quantile_of_youngest = [](const Quantities& draw) {
    return birth_death_share_below(draw.at("age[n2]") / 10, draw.at("age[n1]") / 10, 2, 1, 0.5);
  };
  const auto standard_rate = [](const Quantities& draw) {
    return std::log(draw.at("branch_rate[n5]") / draw.at("rate")) / std::sqrt(draw.at("sigma2")) +
           std::sqrt(draw.at("sigma2")) / 2;
  };
  const double below_mean = 1 - std::exp(-1);
  expect_prior_means(model, analysis, 800,
                     {share_below("age[n1]", 10, 0.2 / cauchy_below(1000)),
                      share_below("age[n1]", 25, cauchy_below(25) / cauchy_below(1000)),
                      {"youngest node", quantile_of_youngest, 0.5},
                      share_below("rate", 0.1, below_mean),
                      share_below("sigma2", 0.5, below_mean),
                      share_below("kappa", 10, below_mean),
                      share_below("alpha", 1, below_mean),
                      {"log rate", standard_rate, 0},
                      {"its square", [&](const Quantities& draw) { return std::pow(standard_rate(draw), 2); }, 1}});
}

// Warm-up has measured the curvature here, which it has not in the joint tests.
TEST(Dating, TwoSequencesGiveThePosteriorOfQuadrature) {
  const Model& model = model_named("k80");
  Analysis analysis = dating_of(model, {0, 0}, 60, {{"clock", std::string("global")}});
  for (std::size_t site = 0; site < 60; ++site) {
    analysis.data.alignment.at(0, site) = 0;
    analysis.data.alignment.at(1, site) = site < 14 ? 2 : site < 19 ? 1 : 0;
  }
  double total = 0;
  double slow = 0;
  double unbiased = 0;
  for (int row = 0; row < 600; ++row) {
    for (int column = 0; column < 600; ++column) {
      const double rate = (row + 0.5) / 200;
      const double kappa = (column + 0.5) / 5;
      const double across = std::exp(-8 * rate / (kappa + 2)) / 4;
      const double within = std::exp(-4 * rate * (kappa + 1) / (kappa + 2)) / 2;
      const double density = std::exp(-rate - kappa / 10) * std::pow(0.25 + across + within, 41) *
                             std::pow(0.25 + across - within, 14) * std::pow(0.25 - across, 5);
      total += density;
      slow += rate < 0.22 ? density : 0;
      unbiased += kappa < 7 ? density : 0;
    }
  }
  expect_prior_means(model, analysis, 1500,
                     {share_below("rate", 0.22, slow / total), share_below("kappa", 7, unbiased / total)});
}

TEST(Dating, JointLawIsKeptUnderAGlobalClock) {
  const Model& model = model_named("hky85");
  expect_joint_law_is_kept(model, six_dated_taxa(model, "global", {{"separate", std::string("rates")}}), 500, 3);
}

TEST(Dating, JointLawIsKeptUnderIndependentRates) {
  const Model& model = model_named("t92");
  const Settings settings{{"prior-ages", std::string("multiplicative")}, {"prior-time-unit", 2.0}, {"gamma", 2L}};
  expect_joint_law_is_kept(model, six_dated_taxa(model, "independent", settings), 500, 3);
}

TEST(Dating, JointLawIsKeptUnderAutocorrelatedRates) {
  const Model& model = model_named("sym");
  const Settings settings{{"state-frequencies", std::string("default")}, {"invariant", true}};
  Analysis analysis = six_dated_taxa(model, "autocorrelated", settings);
  analysis.fixed = {{"rate_CT[y]", {2}}};
  expect_joint_law_is_kept(model, analysis, 500, 3);
}

// With few sites the other moves would cross the ridge at once, and hide a fault in the one that follows it.
TEST(Dating, JointLawIsKeptAlongTheRidgeOfAlphaAndInvariantSites) {
  constexpr std::size_t kSites = 200;
  const Model& model = model_named("jc69");
  for (const std::string separate : {"rates", "all"}) {
    SCOPED_TRACE(separate);
    const Settings settings{
        {"clock", std::string("global")}, {"gamma", 4L}, {"invariant", true}, {"separate", separate}};
    Analysis analysis = dating_of(model, {0, 1, 1, 0}, kSites, settings);
    analysis.data.partitions = {{"x", {}}, {"y", {}}};
    for (std::size_t site = 0; site < kSites; ++site) analysis.data.partitions[site % 2].sites.push_back(site);
    expect_joint_law_is_kept(model, analysis, 600, 4);
  }
}

TEST(Dating, JointLawIsKeptForAminoAcidsWithAPolytomyAndNoCalibration) {
  const Model& model = model_named("wag");
  Analysis analysis = dating_of(model, {0, 1, 1, 1, 4, 4, 0}, 8, {{"clock", std::string("autocorrelated")}});
  analysis.fixed = {{"rate", {0.4}}};
  expect_joint_law_is_kept(model, analysis, 300, 3);
}

TEST(Dating, DefaultPriorsDoNotDependOnTheUnitOfTime) {
  const Model& model = model_named("hky85");
  Analysis analysis = six_dated_taxa(model, "autocorrelated");
  analysis.data = model.simulate(analysis, 2).data;
  const auto draw_of = [&] {
    const auto sampler = model.make_sampler(analysis, {});
    for (std::uint64_t iteration = 0; iteration < 3; ++iteration) sampler->advance({iteration});
    return named_draw(*sampler);
  };
  const Quantities small = draw_of();
  for (Calibration& calibration : analysis.data.calibrations) {
    calibration.lower *= 1e6;
    calibration.upper *= 1e6;
  }
  const Quantities large = draw_of();
  EXPECT_NEAR(large.at("age[n8]") / small.at("age[n8]"), 1e6, 100);
  EXPECT_NEAR(small.at("rate[x]") / large.at("rate[x]"), 1e6, 100);
  EXPECT_NEAR(small.at("sigma2[y]") / large.at("sigma2[y]"), 1e6, 100);
}

TEST(Dating, IsReproducible) {
  const Model& model = model_named("gtr");
  Analysis analysis = six_dated_taxa(model, "independent", {{"gamma", 3L}});
  analysis.data = model.simulate(analysis, 3).data;
  expect_reproducible(model, analysis);
}

// A chain reaches shapes that no fit does.
TEST(Dating, GammaRatesHoldAtExtremeShapes) {
  for (int step = -1200; step < 600; ++step) {
    const std::vector<double> rates = gamma_rates(std::exp(step / 50.0), 3);
    ASSERT_TRUE(rates[0] >= 0 && rates[0] <= rates[1] && rates[1] <= rates[2]) << step;
    ASSERT_NEAR(rates[0] + rates[1] + rates[2], 3, 1e-9);
  }
  // The two sides of the change of method. A class's mean is about (1/3)^(1/shape) times a constant.
  EXPECT_NEAR(gamma_rates(0.0278, 3)[0] / gamma_rates(0.0279, 3)[0], std::pow(3, 1 / 0.0279 - 1 / 0.0278), 1e-3);
}

TEST(BirthDeathTree, HasTheAgesAndTheShapesOfTheProcess) {
  constexpr int kTips = 9;
  Stream stream = Randomness(1, 0, 0).stream();
  for (const BirthDeath process : {BirthDeath{4, 1, 0.3}, BirthDeath{1, 3, 1}}) {
    SampleMean young;
    SampleMean cherries;
    for (int replicate = 0; replicate < 2000; ++replicate) {
      const Tree tree = draw_birth_death_tree(process, kTips, 5, stream);
      ASSERT_EQ(tree.size(), 2 * kTips - 1);
      std::vector<double> ages{5};
      int cherry_count = 0;
      for (int node = 1; node < tree.size(); ++node) {
        ages.push_back(ages[tree.nodes[node].parent] - tree.nodes[node].length.value_or(0));
        if (tree.is_tip(node)) {
          ASSERT_NEAR(ages[node], 0, 1e-12);
        } else {
          young.add(ages[node] < 1.5 ? 1 : 0);
          cherry_count += tree.is_tip(node + 1) && tree.is_tip(node + 2) ? 1 : 0;
        }
      }
      cherries.add(cherry_count);
    }
    EXPECT_TRUE(young.agrees_with(birth_death_share_below(0.3, 1, process.birth, process.death, process.sampling)));
    EXPECT_TRUE(cherries.agrees_with(kTips / 3.0));  // McKenzie and Steel (2000).
  }
}

}  // namespace
}  // namespace codonbayes
