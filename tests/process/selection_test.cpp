#include "codonbayes/process/selection.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "codonbayes/numeric/random.hpp"
#include "codonbayes/process/fitness_tables.hpp"
#include "support/dense_reference.hpp"
#include "support/every_target.hpp"

namespace codonbayes {
namespace {

/// Log fitnesses from ties and near ties down to -600, all exact in single precision.
dense::Parameters random_parameters(const GeneticCode& code, double population_size, Stream& stream) {
  dense::Parameters parameters{code, {}, {}, {}, population_size};
  stream.fill_dirichlet(2, parameters.frequencies);
  stream.fill_dirichlet(2, parameters.exchangeabilities);
  constexpr std::array kScales{0.0, 1e-6, 1e-2, 1.0, 10.0, 300.0};
  for (double& value : parameters.log_profile) value = static_cast<float>(-kScales[stream.below(6)] * stream.uniform());
  return parameters;
}

TEST(Selection, RatesEquilibriumAndOmegaMatchTheDefinitionsInEveryCode) {
  Stream stream = Randomness(1, 0, 0).stream();
  for (const GeneticCode& code : GeneticCode::all()) {
    SCOPED_TRACE(code.name());
    dense::Parameters parameters = random_parameters(code, 0.5 + 1.5 * stream.uniform(), stream);
    parameters.omega = 0.5 + stream.uniform();
    const dense::Matrix expected = dense::generator(parameters);
    const dense::Vector expected_root = dense::equilibrium(parameters);
    const double expected_omega = dense::omega0(parameters);
    const CodonGraph graph(code);
    const CodonMutation mutation(graph, {parameters.frequencies, parameters.exchangeabilities});
    const Selection selection{parameters.log_profile, {parameters.population_size, parameters.omega}};
    on_every_target([&] {
      RateTable table;
      fill_rates(mutation, selection, table);
      const CodonVector<double> root = equilibrium(mutation, selection);
      for (int codon = 0; codon < kCodons; ++codon) {
        EXPECT_NEAR(root[codon], expected_root[codon], 1e-11 * expected_root[codon]);
        EXPECT_NEAR(table.exit[codon], -expected[codon][codon], -1e-11 * expected[codon][codon]);
        for (int move = 0; move < kMoves; ++move) {
          const double rate = expected[codon][codon ^ kMoveMasks[move]];
          EXPECT_NEAR(table.move[move][codon], rate, 1e-11 * rate);
        }
      }
      EXPECT_NEAR(predicted_omega(mutation, selection), expected_omega, 1e-11);
    });
  }
}

void expect_column(const dense::Parameters& parameters, const CodonGraph& graph, const FloatMatrix& table, int level,
                   int column) {
  const StatisticRows rows(graph, 2);
  const dense::Matrix rates = dense::generator(parameters);
  const auto tolerance = [](double value) { return 2e-6 * (3 + std::abs(value)); };
  std::array<double, kCodons> exits{};
  for (const auto& edge : graph.nonsynonymous_edges()) {
    const int target = edge.codon ^ kMoveMasks[edge.move];
    const double log_factor =
        std::log(rates[edge.codon][target] / dense::mutation_rate(parameters, edge.codon, target));
    EXPECT_NEAR(table[rows.change(level, edge.pair)][column], log_factor, tolerance(log_factor));
    exits[edge.codon] += rates[edge.codon][target];
  }
  for (int codon = 0; codon < kCodons; ++codon) {
    EXPECT_NEAR(table[rows.dwell(level, codon)][column], -exits[codon], tolerance(exits[codon]));
  }
}

TEST(FitnessTables, MatchTheDefinitionsAtEveryLevel) {
  constexpr int kColumns = 19;
  Stream stream = Randomness(1, 0, 0).stream();
  const CodonGraph graph{GeneticCode()};
  const StrengthLevels levels{.strengths = {{0.5, 1}, {2, 0.3}}, .root_size = 1.5};
  std::vector<dense::Parameters> columns(kColumns, random_parameters(graph.code(), levels.root_size, stream));
  FloatMatrix log_fitness(kAminoAcids, kColumns);
  for (int column = 0; column < kColumns; ++column) {
    columns[column].log_profile = random_parameters(graph.code(), 1, stream).log_profile;
    for (int a = 0; a < kAminoAcids; ++a) log_fitness[a][column] = static_cast<float>(columns[column].log_profile[a]);
  }
  const Gtr gtr{columns[0].frequencies, columns[0].exchangeabilities};
  on_every_target([&] {
    FloatMatrix table;
    tabulate_fitness({graph, gtr}, levels, log_fitness, table);
    for (int column = 0; column < kColumns; ++column) {
      dense::Parameters parameters = columns[column];
      const dense::Vector root = dense::equilibrium(parameters);
      for (int codon = 0; codon < kCodons; ++codon) {
        if (graph.code().is_stop(codon)) continue;
        const double expected = std::log(root[codon] / gtr.codon_weight(codon));
        EXPECT_NEAR(table[StatisticRows::root(graph.code().amino_acid(codon))][column], expected,
                    2e-6 * (3 + std::abs(expected)));
      }
      for (int level = 0; level < levels.count(); ++level) {
        parameters.population_size = levels.strengths[level].population_size;
        parameters.omega = levels.strengths[level].omega;
        expect_column(parameters, graph, table, level, column);
      }
    }
  });
}

}  // namespace
}  // namespace codonbayes
