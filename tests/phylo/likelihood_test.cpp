#include "codonbayes/phylo/likelihood.hpp"

#include <gtest/gtest.h>

#include <numeric>

#include "codonbayes/phylo/histories.hpp"
#include "one_profile.hpp"
#include "support/every_target.hpp"

namespace codonbayes {
namespace {

// (A, (B, C), ((D, E), F))
const std::vector<int> kSixTips{0, 0, 2, 2, 0, 5, 6, 6, 5};
const std::vector<std::string> kColumns{
    "GCT GCT GCT GCT GCT GCT", "GCT GCC GTT GCT ACT GCA", "TGG CAT AAA TTC GGA ATG", "TCA AGT AGC TCG TCA AGT",
    "TGG TGG TAC TGG TGG TGG", "--- GCT --- --- --- GAT", "--- --- --- --- --- ---", "AAA/AAG GCT GCT/GTT TGG --- CCC",
};

std::vector<double> dense_likelihoods(const Tree& tree, const Alignment& alignment, const OneProfile& model) {
  const auto transitions = model.transitions();
  const dense::Vector root = dense::equilibrium(model.parameters);
  std::vector<double> values(alignment.sites);
  for (std::size_t site = 0; site < alignment.sites; ++site) {
    values[site] = dense::site_log_likelihood(tree, alignment, {}, site, root, transitions);
  }
  return values;
}

void expect_dense_likelihoods(const Tree& tree, const Alignment& alignment, const OneProfile& model, double tolerance,
                              Precision precision = Precision::kFull) {
  const std::vector<double> expected = dense_likelihoods(tree, alignment, model);
  const SiteTrees trees(tree, alignment, {});
  on_every_target([&] {
    const std::vector<double> found = site_log_likelihoods(trees, model.processes(), precision);
    for (std::size_t site = 0; site < alignment.sites; ++site)
      EXPECT_NEAR(found[site], expected[site], tolerance) << site;
  });
}

TEST(Likelihood, MatchesDenseExponentialsOnStiffProfilesAndExtremeBranches) {
  Stream stream = Randomness(1, 0, 0).stream();
  std::vector<AminoAcidVector> profiles{log_profile_of({}, 0.05), log_profile_of({{'A', 1}}, 1e-12)};
  for (int extra = 0; extra < 3; ++extra) {
    for (double& value : profiles.emplace_back())
      value = stream.uniform() < 0.5 ? std::log(1e-12) : -3 * stream.uniform();
  }
  for (const std::vector<double>& lengths :
       {std::vector(9, 1e-4), std::vector(9, 25.0), std::vector{1e-4, 0.01, 25.0, 0.3, 1e-3, 2.0, 1e-4, 0.05, 0.1}}) {
    const Tree tree = tree_from_parents(kSixTips, lengths);
    const Alignment alignment = alignment_from_columns(tree, kColumns);
    for (const AminoAcidVector& profile : profiles) {
      expect_dense_likelihoods(tree, alignment, OneProfile(tree, alignment.sites, profile), 1e-7);
    }
  }
}

TEST(Likelihood, FollowsEachBranchsOwnRates) {
  const Tree tree = tree_from_parents(kSixTips, std::vector(9, 0.2));
  const Alignment alignment = alignment_from_columns(tree, kColumns);
  const AminoAcidVector profile = log_profile_of({{'A', 0.6}, {'S', 0.2}}, 0.01);
  expect_dense_likelihoods(tree, alignment, OneProfile(tree, alignment.sites, profile, {0.3, 1, 4}), 1e-7);
}

TEST(Likelihood, ReusesOnlyTheSubtreesThatHaveNotChanged) {
  const std::array<std::string, 5> cells{"GCT ", "GTT ", "--- ", "--- ", "GCT/TCT "};
  Stream stream = Randomness(1, 0, 0).stream();
  std::vector<std::string> column(6, cells[0]);
  std::vector<std::string> columns;
  for (int site = 0; site < 100; ++site) {
    column[stream.below(6)] = cells[stream.below(cells.size())];
    columns.push_back(std::accumulate(column.begin(), column.end(), std::string()));
  }
  const Tree tree = tree_from_parents(kSixTips, std::vector(9, 0.2));
  const Alignment alignment = alignment_from_columns(tree, columns);
  const OneProfile model(tree, alignment.sites, log_profile_of({{'A', 0.06}}, 0.05));
  expect_dense_likelihoods(tree, alignment, model, 1e-7);

  // Histories keep every power, and here take the sites in an order of their own.
  const std::vector<double> expected = dense_likelihoods(tree, alignment, model);
  const SiteTrees trees(tree, alignment, {});
  EXPECT_NEAR(Histories(trees).redraw(model.processes(), Randomness(1, 0, 0).family()).log_likelihood,
              std::accumulate(expected.begin(), expected.end(), 0.0), 1e-3);
}

TEST(Likelihood, IsCloseWhenQuickHoweverUnfitTheUnseenCodons) {
  const Tree tree = tree_from_parents(kSixTips, {0.5, 0.01, 2, 0.3, 0.05, 1, 0.1, 0.05, 0.1});
  const Alignment alignment = alignment_from_columns(tree, {kColumns[0], kColumns[1], kColumns[3]});
  const AminoAcidVector profile =
      log_profile_of({{'A', 0.6}, {'S', 0.2}, {'T', 0.1}, {'V', 1e-3}, {'G', 1e-8}, {'D', 1e-9}, {'P', 1e-20}}, 1e-100);
  expect_dense_likelihoods(tree, alignment, OneProfile(tree, alignment.sites, profile), 2e-5, Precision::kQuick);
}

TEST(Likelihood, IsCloseWhenQuickOnSeriesTooLongToHold) {
  const Tree tree = tree_from_parents({0, 0, 2, 2}, {0.1, 0.1, 0.05, 0.5});
  const Alignment alignment = alignment_from_columns(tree, {"GCT GTT ACT"});
  const AminoAcidVector profile = log_profile_of({{'A', 0.3}, {'T', 0.3}, {'V', 0.3}}, 1e-12);
  // At the larger size, the whole series would have tens of millions of terms.
  for (const double size : {1e3, 1e6})
    expect_dense_likelihoods(tree, alignment, OneProfile(tree, 1, profile, {0.3, 1, size}), 2e-5, Precision::kQuick);
}

TEST(Likelihood, SurvivesAPolytomyWhoseFirstChildrenMislead) {
  const Tree tree = tree_from_parents(std::vector(500, 0), std::vector(500, 1e-3));
  std::string column;
  for (int tip = 0; tip < 500; ++tip) column += tip < 200 ? "GCT " : "GTT ";
  const Alignment alignment = alignment_from_columns(tree, {column});
  expect_dense_likelihoods(tree, alignment, OneProfile(tree, 1, log_profile_of({}, 0.05)), 1e-7);
}

TEST(CappedLikelihood, IsTheLikelihoodWhereNothingIsCapped) {
  // On the shortest branches, single precision runs out of range and double has to take over.
  for (const double length : {1e-8, 1e-3, 0.05, 10.0}) {
    const Tree tree = tree_from_parents(kSixTips, std::vector(9, length));
    const Alignment alignment = alignment_from_columns(tree, kColumns);
    const OneProfile model(tree, alignment.sites, log_profile_of({{'A', 0.06}}, 0.05));
    const std::vector<double> expected = dense_likelihoods(tree, alignment, model);
    const SiteTrees trees(tree, alignment, {});
    on_every_target([&] {
      const double found = Histories(trees).redraw(model.processes(), Randomness(1, 0, 0).family()).log_likelihood;
      EXPECT_NEAR(found, std::accumulate(expected.begin(), expected.end(), 0.0), 1e-3) << length;
    });
  }
}

}  // namespace
}  // namespace codonbayes
