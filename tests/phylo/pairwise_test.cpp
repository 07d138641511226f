#include "codonbayes/phylo/pairwise.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <map>

#include "codonbayes/numeric/random.hpp"
#include "support/dense_reference.hpp"
#include "support/every_target.hpp"
#include "support/examples.hpp"

namespace codonbayes {
namespace {

using Pair = std::array<std::string, 2>;

const Pair kMitochondrialPair{"ATGAAACTGGCTTCAGGACGTATCTGGCCAGTAGACAACTACTTCACCCATGAAAGCCTA",
                              "ATGTGGCTAGCCTCAGGGCGAATTTGGCCAGTCGATAGCTACTTAACCCATGACTCCCTA"};

Alignment aligned_pair(const Pair& letters) {
  std::vector<std::string> columns;
  for (std::size_t at = 0; at < letters[0].size(); at += 3)
    columns.push_back(letters[0].substr(at, 3) + ' ' + letters[1].substr(at, 3));
  return alignment_from_columns(tree_from_parents({0, 0}), columns);
}

PairEstimate estimate_pair(const Alignment& alignment, PairMethod method, const GeneticCode& code = {}) {
  return PairwiseDistances(alignment, code, {{method}}).between(0, 1).at(0);
}

const std::vector kAllPairMethods{PairMethod::kNg86, PairMethod::kLwl85,      PairMethod::kLwl85m,  PairMethod::kLpb93,
                                  PairMethod::kYn00, PairMethod::kLikelihood, PairMethod::kFourfold};

// The values are those of PAML 4.9j. Stops bar every shortest path from AAA to TGG.
TEST(Pairwise, AgreesWithPamlInTheMitochondrialCode) {
  const Alignment alignment = aligned_pair(kMitochondrialPair);
  const GeneticCode code = GeneticCode::from_ncbi(2).value();
  const std::map<PairMethod, std::pair<double, double>> expected{
      {PairMethod::kNg86, {0.1738, 0.9482}},   {PairMethod::kLwl85, {0.1711, 1.0902}},
      {PairMethod::kLwl85m, {0.1933, 0.7877}}, {PairMethod::kLpb93, {0.1718, 0.8282}},
      {PairMethod::kYn00, {0.2077, 0.8361}},   {PairMethod::kLikelihood, {0.2043, 0.9946}}};
  for (const auto& [method, distances] : expected) {
    const PairEstimate found = estimate_pair(alignment, method, code);
    EXPECT_NEAR(found.dn, distances.first, 6e-5) << static_cast<int>(method);
    EXPECT_NEAR(found.ds, distances.second, 6e-5) << static_cast<int>(method);
  }
  const PairEstimate yn00 = estimate_pair(alignment, PairMethod::kYn00, code);
  EXPECT_NEAR(yn00.kappa, 2.3742, 6e-5);
  EXPECT_NEAR(yn00.dn_error, 0.0770, 6e-5);
  EXPECT_NEAR(yn00.ds_error, 0.5717, 6e-5);
  on_every_target(
      [&] { EXPECT_NEAR(estimate_pair(alignment, PairMethod::kLikelihood, code).log_likelihood, -127.763039, 2e-6); });
}

/// Goldman and Yang's model with equal frequencies, which is that of mutation alone.
dense::Matrix pair_transitions(const GeneticCode& code, double length, double kappa, double omega) {
  const dense::Parameters model{code, {0.25, 0.25, 0.25, 0.25}, {1, kappa, 1, 1, kappa, 1}, {}, 1, omega};
  const dense::Matrix rates = dense::generator(model);
  const dense::Vector frequencies = dense::equilibrium(model);
  double mean_rate = 0;
  for (int codon = 0; codon < kCodons; ++codon) mean_rate -= frequencies[codon] * rates[codon][codon];
  return dense::exponential(rates, length / mean_rate);
}

Alignment simulated_pair(const GeneticCode& code, const dense::Matrix& transitions, std::size_t sites, Stream& random) {
  Alignment alignment = Alignment::all_missing({"a", "b"}, sites);
  for (std::size_t site = 0; site < sites; ++site) {
    int codon = random.below(kCodons);
    while (code.is_stop(codon)) codon = random.below(kCodons);
    alignment.at(0, site) = static_cast<Symbol>(codon);
    alignment.at(1, site) = static_cast<Symbol>(random.pick(transitions[codon]));
  }
  return alignment;
}

TEST(Pairwise, FindsTheMaximumOfTheDenseLikelihoodInEveryCode) {
  Stream random = Randomness(1, 0, 0).stream();
  for (const GeneticCode& code : GeneticCode::all()) {
    const double length = code.number() % 2 == 0 ? 0.3 : 2.5;
    const Alignment alignment = simulated_pair(code, pair_transitions(code, length, 3, 0.4), 500, random);
    const PairEstimate found =
        PairwiseDistances(alignment, code, {{PairMethod::kLikelihood}, PairFrequencies::kEqual}).between(0, 1).at(0);
    const auto dense_at = [&](const std::array<double, 3>& factors) {
      const dense::Matrix transitions =
          pair_transitions(code, found.length * factors[0], found.kappa * factors[1], found.omega * factors[2]);
      double sum = 0;
      for (std::size_t site = 0; site < alignment.sites; ++site)
        sum += std::log(transitions[alignment.at(0, site)][alignment.at(1, site)] / std::popcount(code.sense_codons()));
      return sum;
    };
    const double summit = dense_at({1, 1, 1});
    EXPECT_NEAR(found.log_likelihood, summit, 1e-6) << code.name();
    for (const double factor : {0.999, 1.001}) {
      std::array<double, 3> factors{1, 1, 1};
      factors.at(code.number() % 3) = factor;
      EXPECT_LT(dense_at(factors), summit) << code.name();
    }
  }
}

TEST(Pairwise, HasErrorsThatMatchTheSpreadOfItsEstimates) {
  constexpr int kPairs = 200;
  Stream random = Randomness(2, 0, 0).stream();
  const dense::Matrix transitions = pair_transitions({}, 0.5, 2, 0.3);
  // Equal frequencies make the distance at fourfold sites that of mutation, which is dS.
  std::array<double, 2> squares{};
  const double truth = estimate_pair(simulated_pair({}, transitions, 400'000, random), PairMethod::kLikelihood).ds;
  for (int pair = 0; pair < kPairs; ++pair) {
    const Alignment alignment = simulated_pair({}, transitions, 1000, random);
    const std::vector<PairEstimate> found =
        PairwiseDistances(alignment, {}, {{PairMethod::kLikelihood, PairMethod::kFourfold}}).between(0, 1);
    for (const int method : {0, 1}) squares[method] += std::pow((found[method].ds - truth) / found[method].ds_error, 2);
  }
  for (const double sum : squares) EXPECT_NEAR(sum / kPairs, 1, 4 * std::sqrt(2.0 / kPairs));
}

TEST(Pairwise, LeavesOutSitesWithAGapOrAnAmbiguityInEitherSequence) {
  const Tree tree = tree_from_parents({0, 0});
  std::vector<std::string> columns{"GCT GCC", "GGA GGA", "CCC CCC", "ACG ACG", "AAA AGA", "TTT TTT", "GTT GTT"};
  const Alignment clean = alignment_from_columns(tree, columns);
  columns.insert(columns.end(), {"--- TGG", "CAT ---", "AAA/AAG CCC"});
  for (const PairMethod method : kAllPairMethods) {
    const PairEstimate found = estimate_pair(alignment_from_columns(tree, columns), method);
    EXPECT_EQ(found.codons, 7U);
    EXPECT_GT(found.ds, 0);
    EXPECT_EQ(found.ds, estimate_pair(clean, method).ds);
  }
}

TEST(Pairwise, GivesZeroForIdenticalSequencesAndNothingForThoseWithoutCommonSites) {
  for (const PairMethod method : kAllPairMethods) {
    const PairEstimate same = estimate_pair(aligned_pair({kMitochondrialPair[0], kMitochondrialPair[0]}), method);
    EXPECT_EQ(same.ds, 0);
    EXPECT_FALSE(std::isfinite(same.omega));
    EXPECT_EQ(same.status, PairStatus::kOk);
    const PairEstimate apart = estimate_pair(aligned_pair({"GCT---", "---GCT"}), method);
    EXPECT_EQ(apart.status, PairStatus::kUndefined);
    EXPECT_FALSE(std::isfinite(apart.ds));
    EXPECT_EQ(estimate_pair(aligned_pair({"ATGATG", "ATGACG"}), method).codons, 2U);
  }
  EXPECT_EQ(estimate_pair(aligned_pair({"ATGTGG", "ATGTGG"}), PairMethod::kNg86).status, PairStatus::kUndefined);
}

TEST(Pairwise, MarksSaturationAndKeepsTheOtherDistance) {
  Pair letters{"AAATTTCAT", "AGGTACCGC"};
  for (const std::string family : {"GC", "GG", "CC", "AC", "GT", "TC", "CT", "CG"}) {
    for (const std::string thirds : {"AC", "CG", "GT", "TA", "AG", "CT"}) {
      for (const int row : {0, 1}) letters[row] += family + thirds[row];
    }
  }
  for (const PairMethod method : kAllPairMethods) {
    const PairEstimate unrelated = estimate_pair(aligned_pair({"GCTAAACCGGGATTT", "GCACGCTATACGGAG"}), method);
    EXPECT_EQ(unrelated.status, PairStatus::kSaturated) << static_cast<int>(method);
    EXPECT_FALSE(std::isfinite(unrelated.omega) || std::isfinite(unrelated.length));

    const PairEstimate found = estimate_pair(aligned_pair(letters), method);
    if (method == PairMethod::kLikelihood) {  // codeml too finds a maximum, at a dS of 11.3.
      EXPECT_EQ(found.status, PairStatus::kNearlySaturated);
      continue;
    }
    EXPECT_EQ(found.status, PairStatus::kSaturated) << static_cast<int>(method);
    EXPECT_FALSE(std::isfinite(found.ds) || std::isfinite(found.omega) || std::isfinite(found.length));
    if (method == PairMethod::kLwl85m || method == PairMethod::kFourfold) continue;
    EXPECT_NEAR(found.dn, 0.03, 0.01) << static_cast<int>(method);
  }
}

TEST(Pairwise, KeepsNoDistanceOfUnrelatedSequencesThatLooksReliable) {
  Stream random = Randomness(3, 0, 0).stream();
  const dense::Matrix transitions = pair_transitions({}, 200, 1, 1);
  int saturated = 0;
  for (int pair = 0; pair < 300; ++pair) {
    const Alignment alignment = simulated_pair({}, transitions, 100, random);
    for (const PairEstimate& found :
         PairwiseDistances(alignment, {}, {{PairMethod::kNg86, PairMethod::kLpb93}}).between(0, 1)) {
      if (found.status != PairStatus::kSaturated) continue;
      ++saturated;
      EXPECT_FALSE(found.dn > kNearlySaturated || std::isfinite(found.ds)) << pair;
    }
  }
  EXPECT_GT(saturated, 100);
}

// The pair is random. F84 has no solution for its dN, and the fallback would give 1.62.
TEST(Pairwise, KeepsNoFallbackOfYn00InASaturatedPair) {
  const Pair letters{"CGATACTATGAGCTACACGTGTTTATCGGGGGGGGAAACGACATA", "AGTGATGCTGCGGTCGGGCTAAAGGTTTCATCAGCAAAGAGTACG"};
  const PairEstimate found = estimate_pair(aligned_pair(letters), PairMethod::kYn00);
  EXPECT_EQ(found.status, PairStatus::kSaturated);
  EXPECT_FALSE(std::isfinite(found.dn) || std::isfinite(found.dn_error));
}

TEST(Pairwise, MarksAnOmegaThatOnlyItsBoundKeepsFinite) {
  Pair letters{kMitochondrialPair[0], kMitochondrialPair[0]};
  letters[1][4] = 'C';
  const PairEstimate found = estimate_pair(aligned_pair(letters), PairMethod::kLikelihood);
  EXPECT_EQ(found.status, PairStatus::kOmegaAtBound);
  EXPECT_NEAR(found.omega, 99, 1e-9);
}

}  // namespace
}  // namespace codonbayes
