#include <gtest/gtest.h>

#include <cmath>
#include <filesystem>
#include <numeric>

#include "apps/read_rows.hpp"
#include "codonbayes/input/load.hpp"
#include "codonbayes/objectives/omega_objective.hpp"
#include "dense_omega.hpp"
#include "support/every_target.hpp"

namespace codonbayes {
namespace {

using Table = std::map<std::string, std::vector<double>>;

Table table_of(const std::vector<SiteColumn>& columns) {
  Table table;
  for (const SiteColumn& column : columns) table[column.name] = column.values;
  return table;
}

/// At the fixed values and the tree's lengths.
Table sites_of(const std::string& model, const Analysis& analysis) {
  const auto objective = model_named(model).make_objective(analysis);
  Estimates given;
  for (const Node& node : analysis.data.tree.nodes) given.lengths.push_back(node.length.value_or(0));
  return table_of(objective->site_columns(objective->point_at(given)));
}

/// The derivatives of the logarithm of their generating function.
Table dense_substitutions(dense::OmegaTree& tree, const std::vector<dense::SiteClass>& classes) {
  constexpr double kStep = 1e-5;
  Table table;
  for (const int kind : {0, 1}) {
    dense::Tilt tilt{1, 1};
    tilt[kind] = std::exp(kStep);
    const std::vector<double> above = tree.likelihoods(classes, tilt);
    tilt[kind] = std::exp(-kStep);
    const std::vector<double> below = tree.likelihoods(classes, tilt);
    for (std::size_t site = 0; site < above.size(); ++site)
      table[kind == 0 ? "synonymous" : "nonsynonymous"].push_back(std::log(above[site] / below[site]) / (2 * kStep));
  }
  return table;
}

void expect_columns(const Table& ours, const Table& expected, double tolerance) {
  for (const auto& [name, values] : expected) {
    ASSERT_EQ(ours.at(name).size(), values.size());
    for (std::size_t site = 0; site < values.size(); ++site)
      EXPECT_NEAR(ours.at(name)[site], values[site], tolerance) << name << " of site " << site + 1;
  }
}

TEST(ExpectedSubstitutions, MatchTheDenseReference) {
  const Analysis analysis =
      dense::analysis("branch-site-a", {{"p0", {0.6}}, {"p1", {0.2}}, {"omega0", {0.1}}, {"omega2", {4}}});
  dense::OmegaTree tree(analysis.data, dense::kBranchSiteClasses);
  const Table expected = dense_substitutions(tree, dense::kBranchSiteClasses);
  // Site 4 has only gaps, so it has the substitutions that the lengths stand for.
  EXPECT_NEAR(expected.at("synonymous")[3] + expected.at("nonsynonymous")[3], 2.552, 1e-6);
  on_every_target([&] { expect_columns(sites_of("branch-site-a", analysis), expected, 1e-6); });
}

TEST(ExpectedSubstitutions, AllowForSynonymousRatesAndAnOmegaAtItsBound) {
  const Analysis analysis = dense::analysis("m1a", {{"p0", {0.7}}, {"omega0", {1e-6}}, {"synonymous_shape", {1}}},
                                            {{"synonymous-classes", 2L}});
  std::vector<dense::SiteClass> classes;
  // The means of the two halves of an exponential distribution.
  for (const double alpha : {1 - std::log(2), 1 + std::log(2)})
    classes.insert(classes.end(), {{0.35, {1e-6, 1e-6}, alpha}, {0.15, {1, 1}, alpha}});
  dense::OmegaTree tree(analysis.data, classes);
  expect_columns(sites_of("m1a", analysis), dense_substitutions(tree, classes), 1e-6);
}

/// By a plain sum over the grid of Yang, Wong and Nielsen (2005).
Table dense_clade_beb(dense::OmegaTree& tree) {
  std::vector<std::array<double, 2>> shares;  // The centroids of the 100 triangles that tile the simplex.
  for (int first = 0; first < 10; ++first) {
    for (int second = 0; first + second < 10; ++second) {
      shares.push_back({(first + 1. / 3) / 10, (second + 1. / 3) / 10});
      if (first + second < 9) shares.push_back({(first + 2. / 3) / 10, (second + 2. / 3) / 10});
    }
  }
  const auto middle = [](int bin, double upper) { return (bin + 0.5) / 10 * upper; };
  const std::vector<double> neutral = tree.likelihoods({{1, {1, 1}}});
  std::vector<std::vector<double>> conserved(10);
  for (int bin = 0; bin < 10; ++bin) conserved[bin] = tree.likelihoods({{1, {middle(bin, 1), middle(bin, 1)}}});

  const std::size_t sites = neutral.size();
  std::vector<double> positive(sites);
  std::vector<double> omega(sites);
  std::vector<double> divergent(sites);
  double total = 0;
  for (int pair = 0; pair < 100; ++pair) {
    const double foreground = middle(pair % 10, 3);
    const std::vector<double> third = tree.likelihoods({{1, {middle(pair / 10, 3), foreground}}});
    for (int bin = 0; bin < 10; ++bin) {
      for (const auto& [p0, p1] : shares) {
        std::vector<double> mixed(sites);
        for (std::size_t site = 0; site < sites; ++site)
          mixed[site] = p0 * conserved[bin][site] + p1 * neutral[site] + (1 - p0 - p1) * third[site];
        const double weight = std::accumulate(mixed.begin(), mixed.end(), 1.0, std::multiplies());
        total += weight;
        for (std::size_t site = 0; site < sites; ++site) {
          const double in_third = weight * (1 - p0 - p1) * third[site] / mixed[site];
          divergent[site] += in_third;
          positive[site] += foreground > 1 ? in_third : 0;
          omega[site] += foreground * in_third +
                         weight * (middle(bin, 1) * p0 * conserved[bin][site] + p1 * neutral[site]) / mixed[site];
        }
      }
    }
  }
  Table table{{"p_positive", positive}, {"omega", omega}, {"p_divergent", divergent}};
  for (auto& column : table) {
    for (double& value : column.second) value /= total;
  }
  return table;
}

TEST(BayesEmpiricalBayes, OfCladeCMatchesASumOverItsGrid) {
  const Analysis analysis = dense::analysis(
      "clade-c",
      {{"p0", {0.5}}, {"p1", {0.2}}, {"omega0", {0.1}}, {"omega2_background", {0.3}}, {"omega2_foreground", {2.5}}});
  dense::OmegaTree tree(analysis.data, {{0.5, {0.1, 0.1}}, {0.2, {1, 1}}, {0.3, {0.3, 2.5}}});
  expect_columns(sites_of("clade-c", analysis), dense_clade_beb(tree), 1e-7);
}

TEST(Fel, FindsBothKindsOfSelectionAndAdjustsForDiscoveries) {
  const Tree tree = tree_from_parents(std::vector(40, 0), std::vector(40, 0.6));
  const Arrays neutral{{"kappa", {2}}, {"omega", {1}}};
  Dataset data =
      model_named("m0").simulate(analysis_of("m0", {GeneticCode(), gaps_for(tree, 30), tree}, {}, neutral), 1).data;
  for (int taxon = 0; taxon < 40; ++taxon) {
    data.alignment.at(taxon, 0) = static_cast<Symbol>(codon_named("GCA") ^ (taxon % 4));
    data.alignment.at(taxon, 1) = static_cast<Symbol>(codon_named("GCA") ^ (taxon % 4 * 16));
    data.alignment.at(taxon, 2) = static_cast<Symbol>(codon_named("TGG"));
  }
  Table sites = table_of(fit_of("fel", data).sites);
  EXPECT_EQ(sites["beta"][0], 0);
  EXPECT_LT(sites["q"][0], 0.05);
  EXPECT_GT(sites["beta"][1], 5 * sites["alpha"][1]);
  EXPECT_EQ(sites["alpha"][2] + sites["beta"][2] + sites["lrt"][2], 0);
  EXPECT_DOUBLE_EQ(sites["q"][0], 30 * sites["p"][0]);
  EXPECT_EQ(sites["q"][2], 1);
  // The site under purifying selection makes no room in the one-sided list.
  EXPECT_EQ(sites["q_positive"][0], 1);
  EXPECT_DOUBLE_EQ(sites["q_positive"][1], 30 * sites["p"][1] / 2);
}

TEST(Fel, CountsSubstitutionsAtEachSitesOwnRates) {
  Arrays fixed{{"omega", {0.5}}, {"rate_CT", {1}}, {"nucleotide_frequencies", {0.1, 0.2, 0.3, 0.4}}};
  for (const char* transversion : {"rate_AC", "rate_AT", "rate_CG", "rate_GT"}) fixed[transversion] = {0.5};
  const Analysis analysis = analysis_of("fel", small_gene(), {}, fixed);
  const Table sites = sites_of("fel", analysis);
  dense::OmegaTree tree(analysis.data, {{1, {0.5, 0.5}}});
  for (const std::size_t site : {0, 2, 4, 6}) {
    const double beta = sites.at("beta")[site];
    for (const auto& [name, values] : dense_substitutions(tree, {{1, {beta, beta}, sites.at("alpha")[site]}}))
      EXPECT_NEAR(sites.at(name)[site], values[site], 1e-5 * (1 + values[site])) << name << " of site " << site + 1;
  }
}

TEST(Fel, AgreesWithHyPhy) {
  const auto shared = std::filesystem::path(CODONBAYES_SOURCE_DIR) / ".." / "shared";
  if (!std::filesystem::exists(shared)) GTEST_SKIP() << "there is no folder " << shared;
  std::vector<std::string> notices;
  const Dataset data = load_dataset(
      {.alignment = shared / "data/hiv-env/alignment.fasta", .tree = shared / "data/hiv-env/tree.nwk"}, notices);
  const Fit fit = fit_of("fel", data);
  EXPECT_NEAR(fit.log_likelihood, -1120.595, 0.01);

  using namespace std::string_literals;
  const Settings as_in_hyphy{{"frequencies", "cf3x4"s}, {"rate-form", "mg"s}, {"nucleotide-model", "gtr"s}};
  OmegaProcess process =
      OmegaAnalysis(data, codon_rates(data, as_in_hyphy, {}), one_omega(), {}).process(fit.estimates);
  const OmegaLikelihood likelihood(data.tree, std::vector<int>(data.tree.size()), data.alignment, data.code, process);
  const auto log_likelihood = [&](std::size_t site, double alpha, double beta) {
    process.classes.alphas = {alpha};
    process.classes.omegas = {beta};
    return likelihood.class_log_likelihoods(process)[0][likelihood.patterns().of_site[site]];
  };

  const Table ours = table_of(fit.sites);
  const std::vector<Row> rows = read_rows(shared / "reference/fel-hiv-env.tsv");
  ASSERT_EQ(ours.at("p").size(), rows.size());
  for (std::size_t site = 0; site < rows.size(); ++site) {
    SCOPED_TRACE(site + 1);
    const auto theirs = [&](const char* column) { return std::stod(rows[site].at(column)); };
    // Here HyPhy stops short of the maximum, at site 40 because it bounds alpha. The likelihoods below show it.
    const bool is_flat = site + 1 == 40 || site + 1 == 77 || site + 1 == 83;
    for (const char* column : {"alpha", "beta", "alpha_equals_beta", "lrt", "p"}) {
      if (column == "alpha"s && is_flat) continue;
      EXPECT_NEAR(ours.at(column)[site], theirs(column), 0.02 * (1 + theirs(column))) << column;
    }
    const double gain = log_likelihood(site, ours.at("alpha")[site], ours.at("beta")[site]) -
                        log_likelihood(site, theirs("alpha"), theirs("beta"));
    EXPECT_GE(gain, is_flat ? 0 : -1e-5);  // HyPhy's own precision.
    EXPECT_LT(gain, 0.01);
  }
}

}  // namespace
}  // namespace codonbayes
