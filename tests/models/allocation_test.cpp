// The joint tests are too small to notice a missing correction of the rough proposals, or a slightly wrong sum.

#include "../../src/blocks/allocation.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "../../src/blocks/partition_prior.hpp"
#include "support/every_target.hpp"
#include "support/examples.hpp"

namespace codonbayes {
namespace {

double odds_of_first(const SiteStatistics& sites, const FloatMatrix& table) {
  double log_odds = 0;
  for (const auto [row, value] : sites.of(0)) log_odds += value * (table[row][0] - table[row][1]);
  return std::exp(log_odds);
}

TEST(Allocation, FromRoughProposalsFollowsTheExactLaw) {
  constexpr int kSites = 4000;  // Identical sites give independent draws.
  const Tree tree = tree_from_parents({0, 1, 1, 0, 4, 4});
  const GeneticCode code;
  const CodonGraph graph(code);
  const SiteTrees trees(tree, alignment_from_columns(tree, std::vector<std::string>(kSites, "GTT GCT GCT GCT")), code);
  const auto alanine = static_cast<std::uint8_t>(codon_named("GCT"));
  const auto valine = static_cast<std::uint8_t>(codon_named("GTT"));
  Histories histories(trees);
  histories.assign(std::vector(kSites, History{alanine, {{2, 0.5F, alanine, valine}}}));
  const std::vector<double> lengths(tree.size(), 0.01);
  const BranchEffects effects{.log_values = {0, 0.1, 0.35, -0.1, -0.2, -0.35, 0.2}};
  const SiteStatistics sites(histories, graph, lengths, effects);
  ASSERT_NE(sites.rough(), nullptr);

  Gtr gtr;
  gtr.frequencies.fill(0.25);
  gtr.exchangeabilities.fill(1.0 / 6);
  const CodonMutation mutation(graph, gtr);
  FloatMatrix log_fitness(kAminoAcids, 2);
  log_fitness[code.amino_acid(valine)][1] = -3;
  FloatMatrix table;
  FloatMatrix rough_table;
  tabulate_fitness(mutation, sites.levels(), log_fitness, table);
  tabulate_fitness(mutation, sites.rough()->levels(), log_fitness, rough_table);

  const std::vector<float> log_weights{0, 2};
  std::vector<int> allocation(kSites);
  Randomness random(1, 0, 0);
  for (int sweep = 0; sweep < 20; ++sweep) {
    std::vector<int> proposed = allocation;
    draw_allocation(*sites.rough(), rough_table, log_weights, random.family(), proposed);
    correct_allocation(sites, table, rough_table, proposed, random.family(), allocation);
  }

  const auto share_of_first = [&](double odds) { return odds / (odds + std::exp(log_weights[1])); };
  const double expected = share_of_first(odds_of_first(sites, table));
  const double tolerance = 5 * std::sqrt(expected * (1 - expected) / kSites);
  EXPECT_NEAR(static_cast<double>(std::ranges::count(allocation, 0)) / kSites, expected, tolerance);
  EXPECT_GT(std::abs(share_of_first(odds_of_first(*sites.rough(), rough_table)) - expected), 3 * tolerance);
}

TEST(Allocation, IsSummedOutOverTheOpenColumnsAlone) {
  constexpr int kColumns = 21;
  const Tree tree = tree_from_parents({0, 0, 0});
  const GeneticCode code;
  const CodonGraph graph(code);
  const SiteTrees trees(tree, alignment_from_columns(tree, {"GTT GCT GCT", "GCT GCT GCT"}), code);
  const auto alanine = static_cast<std::uint8_t>(codon_named("GCT"));
  const auto valine = static_cast<std::uint8_t>(codon_named("GTT"));
  Histories histories(trees);
  histories.assign({{alanine, {{1, 0.5F, alanine, valine}}}, {alanine, {}}});
  const std::vector<double> lengths(tree.size(), 0.3);
  const BranchEffects effects{.log_values = std::vector<double>(tree.size())};
  const SiteStatistics sites(histories, graph, lengths, effects);

  Stream stream = Randomness(1, 0, 0).stream();
  FloatMatrix table(sites.rows().count(), kColumns);
  stream.fill_uniform(table.all());
  std::vector<float> log_weights(kColumns);
  stream.fill_uniform(log_weights);
  log_weights[4] = kClosed;
  const auto score = [&](int site, int column) {
    double sum = 0;
    for (const auto [row, value] : sites.of(site)) sum += value * table[row][column];
    return sum;
  };
  double open = 0;
  for (int column = 0; column < kColumns; ++column) open += std::exp(log_weights[column] + score(0, column));
  on_every_target([&] {
    EXPECT_NEAR(log_density_over_allocations(sites, table, log_weights, std::vector{7, 4}),
                std::log(open) + score(1, 4), 1e-5);
  });
}

}  // namespace
}  // namespace codonbayes
