// Inputs on which pruning with dense matrices could lose a state without a sign of it.

#include <gtest/gtest.h>

#include <cmath>

#include "codonbayes/numeric/special.hpp"
#include "codonbayes/phylo/branch_curvature.hpp"
#include "codonbayes/phylo/dense_sites.hpp"
#include "codonbayes/phylo/site_by_speed.hpp"
#include "support/examples.hpp"

namespace codonbayes {
namespace {

/// The first codons, with changes at rate 1 between those that are at most `reach` apart.
DensePart part_in_a_row(const Tree& tree, int states, int reach, double length) {
  DensePart part{
      {std::vector(states, 1.0 / states), {DoubleMatrix(states, states)}, {1}, {{0}}, std::vector(tree.size(), length)},
      std::vector<int>(tree.size())};
  DoubleMatrix& generator = part.mixture.generators[0];
  for (int from = 0; from < states; ++from) {
    part.states.push_back(from);
    for (int to = 0; to < states; ++to) {
      if (to != from && std::abs(to - from) <= reach) generator[from][from] -= generator[from][to] = 1;
    }
  }
  return part;
}

TEST(DenseRange, APolytomyWhoseFirstChildrenMisleadIsPrunedRight) {
  constexpr int kFirst = 200;
  constexpr int kLast = 300;
  constexpr double kLength = 1e-3;
  const Tree star = tree_from_parents(std::vector(kFirst + kLast, 0));
  Alignment alignment = gaps_for(star, 1);
  std::vector<Symbol> symbols(kFirst + kLast);
  for (int taxon = 0; taxon < kFirst + kLast; ++taxon) alignment.at(taxon, 0) = symbols[taxon] = taxon < kFirst ? 0 : 1;

  for (const int states : {4, 5}) {  // Four states have kernels of their own.
    const DensePart part = part_in_a_row(star, states, states, kLength);
    const double change = -std::expm1(-states * kLength) / states;
    const double stay = 1 - (states - 1) * change;
    const double expected = kFirst * std::log(change) + kLast * std::log(stay) - std::log(states);
    const DoubleMatrix tip_rows = symbol_rows(alignment, {}, part.states);

    MixtureLikelihood likelihood(star, part.branch_class, alignment, tip_rows, 1);
    EXPECT_NEAR(likelihood.log_likelihood(part.mixture, nullptr), expected, 1e-7);
    EXPECT_NEAR(likelihood.log_likelihood(part.mixture, nullptr, Arithmetic::kSingle), expected, 1e-2);
    EXPECT_NEAR(SiteBySpeed(star, part.mixture, tip_rows, symbols).log_likelihood(1), expected, 1e-7);
    EXPECT_EQ(make_dense_sites(star, alignment, {}, {part})->ancestors().joint[0], 1);

    // The first tip has a substitution, so the log-likelihood is about the logarithm of its length.
    DenseMixture factors = part.mixture;
    factors.lengths.assign(star.size(), 1);
    const DoubleMatrix curvature =
        branch_curvature(star, alignment, tip_rows, {part.branch_class, part.mixture.lengths, {factors}});
    EXPECT_NEAR(curvature[1][1] * kLength * kLength, -1, 1e-3);
  }
}

// As among the codons of a short gene under F61.
TEST(DenseRange, StatesThatAreManyStepsApartKeepTheirProbability) {
  constexpr int kSteps = 7;
  constexpr double kLength = 1e-5;
  const Tree star = tree_from_parents({0, 0, 0});
  Alignment alignment = gaps_for(star, 1);
  alignment.at(0, 0) = 0;
  alignment.at(1, 0) = kSteps;
  const DensePart part = part_in_a_row(star, kSteps + 1, 1, kLength);
  MixtureLikelihood likelihood(star, part.branch_class, alignment, symbol_rows(alignment, {}, part.states), 1);
  const double expected = kSteps * std::log(2 * kLength) - log_gamma_function(kSteps + 1) - std::log(kSteps + 1);
  EXPECT_NEAR(likelihood.log_likelihood(part.mixture, nullptr), expected, 1e-3);
  EXPECT_TRUE(std::isnan(likelihood.log_likelihood(part.mixture, nullptr, Arithmetic::kSingle)));
}

}  // namespace
}  // namespace codonbayes
