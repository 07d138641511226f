// What the summary makes of a predictor whose answers are known.

#include "codonbayes/summary/predictions.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <numbers>
#include <random>

#include "codonbayes/diagnostics/leave_one_out.hpp"
#include "support/examples.hpp"

namespace codonbayes {
namespace {

/// Its state is the number x, which is 0, 1, 2 and 3 in turn.
class KnownPredictor final : public Predictor {
 public:
  /// In each taxon, lysine and then x more amino acids in turn at the first site; GGG at the second.
  [[nodiscard]] std::vector<std::uint16_t> replicate(const StoredState& state) const override {
    std::vector<std::uint16_t> codons;
    const std::array others{"AAA", "CCA", "GCA", "TTA"};
    for (int taxon = 0; taxon < 4; ++taxon) {
      codons.push_back(codon_named(others[taxon <= state.scalar("x") ? taxon : 0]));
      codons.push_back(codon_named("GGG"));
    }
    return codons;
  }
  [[nodiscard]] std::vector<double> site_log_likelihoods(const StoredState& /*state*/) const override { return {}; }
  void reconstruct(const StoredState& state, Reconstruction& sums) const override {
    for (std::size_t first = 0; first < sums.codons.size(); first += kCodons) {
      sums.codons[first + codon_named("TGG")] += 0.4F;
      sums.codons[first + codon_named(state.scalar("x") == 0 ? "GCA" : "GCC")] += 0.4F;
      sums.codons[first + codon_named("GCG")] += 0.2F;
    }
    sums.synonymous[2] = state.scalar("x");
    sums.synonymous[6 + 2] = 1;
    sums.nonsynonymous[6 + 4] = 0.25;
  }
  /// At the first site, cysteine is fitter than the others by 2x.
  [[nodiscard]] SiteFitness site_fitness(const StoredState& state) const override {
    std::vector<float> rows(std::size_t{2} * kAminoAcids);
    rows[kAminoAcids + 1] = static_cast<float>(state.scalar("x"));
    return {std::make_shared<const std::vector<float>>(rows), {1, 0}, 2};
  }
  [[nodiscard]] std::vector<FitnessEffect> fitness_effects(const StoredState& state) const override {
    return {{-500, 4, 0}, {-2, 2, 1}, {0, 2, 2}, {1 + state.scalar("x"), 2, 1}};
  }
};

class PredictedTables : public testing::Test {
 protected:
  PredictedTables() {
    posterior_.schema.tree = to_newick(tree_);
    posterior_.schema.dimensions = {{"site", {"1", "2"}}};
    posterior_.schema.state = {{"x", ""}, {"branch_length", ""}};
    posterior_.seeds = {1};
    const std::vector<double> lengths(5, 1);
    posterior_.chains = {{{}, {{{0}, lengths}, {{1}, lengths}}, {0, 2}},
                         {{}, {{{2}, lengths}, {{3}, lengths}}, {0, 2}}};
  }

  Files files(const PredictionOptions& options = {}) const {
    Summary summary;
    add_predictions(posterior_, data_, KnownPredictor(), options, summary);
    return summary.results.files;
  }

  Tree tree_ = tree_from_parents({0, 1, 1, 0, 0});
  Dataset data_{{}, alignment_from_columns(tree_, {"AAG AAG CCC ---", "--- --- GGA/GGC GGT"}), tree_};
  Posterior posterior_;
};

TEST_F(PredictedTables, EffectsAreBinnedForEachStateAndThenSummarized) {
  const Files found = files();
  EXPECT_THAT(found.at("dfe_shares.tsv"), testing::EndsWith("deleterious\t0.4\t0.4\t0.4\t0\t0\t0\n"
                                                            "nearly_neutral\t0.5\t0.4\t0.6\t0.875\t0.75\t1\n"
                                                            "beneficial\t0.1\t0\t0.2\t0.125\t0\t0.25\n"));
  for (const char* row :
       {"\n-inf\t-10\t0.4\t", "\n-2\t-1\t0.2\t", "\n-1\t0\t0.1\t", "\n0\t1\t0.15\t", "\n3\t4\t0.05\t"})
    EXPECT_THAT(found.at("dfe.tsv"), testing::HasSubstr(row));
}

TEST_F(PredictedTables, SelectionStartsFromTheSitesOwnAminoAcid) {
  const std::string usual = files().at("selection.tsv");
  EXPECT_EQ(std::ranges::count(usual, '\n'), 1 + 2 * 19);
  EXPECT_THAT(usual, testing::HasSubstr("\n1\tK\tC\t0\t3\t0.15\t5.85\t0\t0.5\n"));
  EXPECT_THAT(usual, testing::HasSubstr("\n2\tG\tC\t1\t0\t0\t0\t0\t0\n"));
  EXPECT_THAT(files({.reference = reference_of(data_.alignment, {}, 2)}).at("selection.tsv"),
              testing::HasSubstr("\n1\t1\tP\tP\tC\t0\t3\t"));
  const std::string all = files({.all_changes = true}).at("selection.tsv");
  EXPECT_EQ(std::ranges::count(all, '\n'), 1 + 2 * 380);
  EXPECT_THAT(all, testing::HasSubstr("\n1\tC\tW\t1\t-3\t-5.85\t-0.15\t0.5\t0\n"));
}

// The fourth taxon has a gap at the first site, so the replicates show 1, 2, 3 and 3 amino acids there.
TEST_F(PredictedTables, ChecksSeeOnlyWhatTheDataShow) {
  const Files found = files({.replicates = 5});
  EXPECT_THAT(found.at("site_checks.tsv"), testing::HasSubstr("\n1\t2\t2.25\t1.075\t3\t0.625\n"));
  EXPECT_THAT(found.at("checks.tsv"), testing::HasSubstr("\ndiversity\t1.5\t1.625\t"));
  EXPECT_THAT(found.at("checks.tsv"), testing::HasSubstr("\ngc3\t0.75\t0.25\t0.25\t0.25\t0\tinf\tno\t"));
  EXPECT_THAT(found.at("checks.tsv"), testing::HasSubstr("\ngc3_spread\t0.5\t0.5\t0.5\t0.5\t0.5\tNA\tyes\t"));
  EXPECT_THAT(found.at("checks.tsv"), testing::HasSubstr("\ncomposition_mean\t0.625\t"));
  EXPECT_THAT(found.at("checks.tsv"), testing::HasSubstr("\ncomposition_max\t0.875\t"));
  EXPECT_EQ(found.at("replicates/4.fasta"), ">n2\nAAA---\n>n3\nCCA---\n>n4\nGCANNN\n>n5\n---GGG\n");
  EXPECT_THAT(found.at("replicates/states.tsv"), testing::EndsWith("4.fasta\t2\t3\n5.fasta\t1\t1\n"));
}

TEST_F(PredictedTables, OneReplicateJudgesNothing) {
  posterior_.chains.resize(1);
  const std::string checks = files({.states = 1}).at("checks.tsv");
  EXPECT_THAT(checks, testing::MatchesRegex("check[^\n]*\n([^\n]*\tNA\tNA\tthe [^\n]*\n){5}"));
}

// Each takes 44 bytes.
TEST_F(PredictedTables, ReplicatesPastTheirTotalSizeAreRefused) {
  EXPECT_THAT([&] { files({.replicates = 1'000'000'000'000}); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("at most 45454545")));
}

TEST_F(PredictedTables, TheLikeliestAminoAcidNeedNotBeThatOfTheLikeliestCodon) {
  const Files found = files({.ancestors = true, .substitutions = true});
  EXPECT_THAT(found.at("ancestors.tsv"),
              testing::HasSubstr("\nn1\t2\t0\tTGG\t0.4000\tGCC:0.3000,GCG:0.2000,GCA:0.1000\tA\t0.6000\tW:0.4000\n"));
  EXPECT_EQ(found.at("ancestors_protein.fasta"), ">root\nAA\n>n1\nA-\n");
  EXPECT_THAT(found.at("substitutions.tsv"),
              testing::EndsWith("\nn2\t1\t1.5000\t0.0000\nn2\t2\t1.0000\t0.0000\nn4\t2\t0.0000\t0.2500\n"));
  EXPECT_THAT(found.at("branch_substitutions.tsv"), testing::HasSubstr("\nn2\tn2\tn2\t2.5\t1.075\t3.925\t0\t0\t0\n"));
  EXPECT_THAT(found.at("site_substitutions.tsv"), testing::EndsWith("\n2\t1\t1\t1\t0.25\t0.25\t0.25\n"));
}

// Observations are normal about a mean with a flat prior. Then one that lies d from the mean of all n is predicted from
// the others by a normal law of variance n / (n - 1), at a distance of d n / (n - 1).
TEST(LeaveOneOut, FindsTheExactPredictiveDensityAndFlagsAnOutlier) {
  constexpr double kCount = 10;
  std::mt19937_64 random(1);
  std::normal_distribution<double> posterior(0, 1 / std::sqrt(kCount));
  const auto log_normal = [](double distance, double variance) {
    return -distance * distance / 2 / variance - std::log(2 * std::numbers::pi * variance) / 2;
  };
  const auto at = [&](double distance) {
    std::vector<double> values(40'000);
    for (double& value : values) value = log_normal(distance - posterior(random), 1);
    return leave_one_out(values);
  };
  // The ratios have a coefficient of variation of 0.85, so this is five standard errors.
  const PointLoo near = at(2);
  EXPECT_NEAR(near.elpd, log_normal(2 * kCount / (kCount - 1), kCount / (kCount - 1)), 0.022);
  EXPECT_NEAR(near.lpd, log_normal(2, 1 + 1 / kCount), 0.022);
  EXPECT_LT(near.pareto_k, 0.5);
  EXPECT_GT(at(20).pareto_k, 0.7);

  const PointLoo constant = leave_one_out(std::vector(kLeastLooDraws, -3.0));
  EXPECT_NEAR(constant.elpd, -3, 1e-12);
  EXPECT_TRUE(std::isnan(constant.pareto_k));
}

}  // namespace
}  // namespace codonbayes
