#include <gmock/gmock.h>

#include <functional>

#include "codonbayes/summary/comparison.hpp"
#include "toy_run.hpp"

namespace codonbayes {
namespace {

using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

Posterior posterior_of(NamedRun toy) {
  toy.run.analysis = {{"model", "toy"},
                      {"genetic_code", "1"},
                      {"alignment", ">a\nAAA---CCC\n>b\nAAAGGGCCC\n>c\nAAAGGGCCA\n>d\nAAGGGGCCC\n"},
                      {"tree", "((a,b)x,(c,d)y)r;"}};
  Notices notices;
  return pool({std::move(toy)}, notices);
}

/// Two chains of `states` states each, in which the three sites have `values(state)`.
Posterior with_sites(const std::string& column, Monitor monitor, int states,
                     const std::function<std::vector<double>(int)>& values) {
  NamedRun toy = toy_run(2, 2000);
  toy.run.schema.state = {{"site_" + column, "", "", {"site"}, monitor, "", "sites", column}};
  for (ChainOutput& chain : toy.run.chains) {
    chain.states.clear();
    for (int state = 0; state < states; ++state) chain.states.push_back({values(state)});
  }
  return posterior_of(toy);
}

Posterior with_probabilities(const std::vector<double>& values) {
  return with_sites("p_positive", Monitor::kProbability, 20, [&](int) { return values; });
}

TEST(Discoveries, AreTheLongestListWithinTheRate) {
  const Posterior posterior = with_probabilities({0.92, 0.2, 1});
  const Summary summary = summarize(posterior);
  EXPECT_EQ(summary.results.files.at("sites.tsv"), "site\tp_positive\n1\t0.92\n2\t0.2\n3\t1\n");
  EXPECT_EQ(summary.results.files.at("positive_sites.tsv"), "site\tp_positive\tfdr\n3\t1\t0\n1\t0.92\t0.04\n");
  EXPECT_THAT(summary.findings, HasSubstr("0.05, positive_sites.tsv lists 2 of 3 sites, down to p_positive = 0.920"));
  EXPECT_THAT(summarize(posterior, {.fdr = 0.039}).findings, HasSubstr("lists 1 of 3"));
  EXPECT_THAT(summarize(posterior, {.fdr = 0.3}).findings, HasSubstr("lists 3 of 3"));
}

TEST(Discoveries, CanBeNoneOrExactlyAtTheRate) {
  EXPECT_EQ(summarize(with_probabilities({0.94, 0, 0})).results.files.at("positive_sites.tsv"),
            "site\tp_positive\tfdr\n");
  EXPECT_THAT(summarize(with_probabilities({0, 0.95, 0})).findings, HasSubstr("lists 1 of 3"));
}

TEST(Verdict, AsksForPreciseProbabilities) {
  const Verdict precise = summarize(with_probabilities({0.5, 1e-200, 1})).verdict;
  EXPECT_TRUE(precise.converged);
  EXPECT_THAT(precise.text, HasSubstr("Monte Carlo error 0.0000"));

  const auto noisy = [](int state) { return std::vector{0.5, state / 3 % 2 * 1.0, 1.0}; };
  const Verdict imprecise = summarize(with_sites("p_positive", Monitor::kProbability, 100, noisy)).verdict;
  EXPECT_FALSE(imprecise.converged);
  EXPECT_THAT(imprecise.text, AllOf(StartsWith("Not converged"), HasSubstr("p_positive[2]; over the limit: 1 of 3")));
  EXPECT_THAT(summarize(with_sites("p_positive", Monitor::kProbability, 9, noisy)).verdict.text,
              AllOf(StartsWith("Not converged"), HasSubstr("too few")));
}

TEST(Verdict, NamesEachPairOfASymmetricMatrixOnce) {
  NamedRun toy = toy_run(1);
  toy.run.schema.draw[2] = {"matrix", "", "", {"amino_acid", "amino_acid"}, Monitor::kSupporting};
  toy.run.schema.tree.clear();
  EXPECT_THAT(summarize(posterior_of(toy)).verdict.text,
              AllOf(HasSubstr("matrix[A,C]"), Not(HasSubstr("matrix[C,A]"))));
}

const Reference kReference{Residue{1, 'K'}, std::nullopt, Residue{2, 'P'}};

TEST(Reference, FollowsTheSiteInTablesButLeavesProfilesReadable) {
  EXPECT_EQ(summarize(with_probabilities({0, 1, 0.5}), {.reference = kReference}).results.files.at("sites.tsv"),
            "site\treference_position\treference_residue\tp_positive\n1\t1\tK\t0\n2\t\t\t1\n3\t2\tP\t0.5\n");
  EXPECT_THAT(summarize(posterior_of(toy_run(1)), {.reference = kReference}).results.files.at("profiles.tsv"),
              StartsWith("site\tA\tC\n1\t0.6"));
}

/// The toy's omega0 is 0.2 in half of its states, and 0.8, 0.4 and 0.8 in the others.
Posterior predicted(std::size_t draws = 2000) { return posterior_of(toy_run(1, draws)); }

Posterior observed() {
  return with_sites("omega", Monitor::kNone, 3, [](int state) { return std::vector{2.0, 0.1 + 0.2 * state, 0.1}; });
}

TEST(Comparison, SetsOmegaAgainstOmega0AtEachSite) {
  EXPECT_THAT(compare(predicted(), observed(), kReference).results.files.at("sites.tsv"),
              AllOf(StartsWith("site\treference_position\treference_residue\tomega\tomega_q2.5\tomega_q97.5\tomega0\t"
                               "omega0_q2.5\tomega0_q97.5\tomega_A\tomega_A_q2.5\tomega_A_q97.5\tadaptation_score\n"
                               "1\t1\tK\t2\t2\t2\t0.5\t0.2\t0.8\t1.5\t1.2\t1.8\t1\n"
                               "2\t\t\t0.3\t0.1\t0.5\t0.3\t0.2\t0.4\t"),
                    EndsWith("\t0.5\n3\t2\tP\t0.1\t0.1\t0.1\t0.5\t0.2\t0.8\t-0.4\t-0.7\t-0.1\t0\n")));
}

TEST(Comparison, TakesTheGeneFromTheDrawsOrElseFromTheStates) {
  // The states' means are 0.2 and 2/3 for omega0, and 2.2/3, 2.4/3 and 2.6/3 for omega.
  EXPECT_THAT(compare(predicted(), observed()).results.files.at("parameters.tsv"),
              AllOf(HasSubstr("\nomega\t0.8\t"), HasSubstr("\nomega0\t0.43333333\t"),
                    HasSubstr("\nomega_A\t0.36666667\t"), HasSubstr("\nadaptation_score\t1\t")));

  // The same uniform draws on both sides: pairing them in step would give a difference of exactly 0.
  Posterior first = predicted();
  Posterior second = observed();
  first.schema.draw[0].name = "omega0";
  second.schema.draw[0].name = "omega";
  for (const int chain : {0, 1}) second.chains[chain].draws[0] = first.chains[chain].draws[0];
  const std::string table = compare(first, second).results.files.at("parameters.tsv");
  const std::string row = "\nomega_A\t0\t";
  ASSERT_THAT(table, AllOf(HasSubstr(row), HasSubstr("\nadaptation_score\t0.499875\t")));
  // The standard error of this deviation, over 2,000 distinct pairs, is 0.0054.
  EXPECT_NEAR(std::stod(table.substr(table.find(row) + row.size())), std::sqrt(2.0 / 12), 0.025);
}

TEST(Comparison, NeedsTheSameDataButNotTheSameRootOrOrder) {
  const auto compare_with = [](const char* part, const char* text) {
    return [=] {
      Posterior second = observed();
      second.analysis[part] = text;
      return compare(predicted(), second);
    };
  };
  const auto refusal = [](const std::string& part) {
    return testing::ThrowsMessage<InputError>(HasSubstr("its " + part + " is not that of run1.h5"));
  };
  EXPECT_THAT(compare_with("genetic_code", "11"), refusal("genetic code"));
  EXPECT_THAT(compare_with("alignment", ">a\nAAA---CCC\n>b\nAAAGGGCCC\n>c\nAAAGGGCCA\n>d\nAAGGGGCCT\n"),
              refusal("alignment"));
  EXPECT_THAT(compare_with("tree", "((a,c)x,(b,d)y)r;"), refusal("tree topology"));
  EXPECT_NO_THROW(compare_with("tree", "(d:1,(c:2,(b:1,a:1)x:1)y:1)r;")());
  EXPECT_NO_THROW(compare_with("alignment", ">d\nAAGGGGCCC\n>a\nAAA---CCC\n>b\nAAAGGGCCC\n>c\nAAAGGGCCA\n")());
}

TEST(Comparison, NamesTheRunThatLacksItsQuantity) {
  EXPECT_THAT([] { return compare(observed(), predicted()); },
              testing::ThrowsMessage<InputError>(AllOf(StartsWith("run2.h5"), HasSubstr("no omega0 for each site"))));
  EXPECT_THAT([] { return compare(predicted(), predicted()); },
              testing::ThrowsMessage<InputError>(HasSubstr("no omega for each site")));
}

TEST(Comparison, HasConvergedOnlyIfBothRunsHave) {
  EXPECT_TRUE(compare(predicted(), observed()).verdict.converged);
  const Verdict verdict = compare(predicted(20), observed()).verdict;
  EXPECT_FALSE(verdict.converged);
  EXPECT_THAT(verdict.text, AllOf(StartsWith("run1.h5: Not converged"), HasSubstr("run2.h5: Converged")));
}

}  // namespace
}  // namespace codonbayes
