#include "profile_stretch.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "codonbayes/numeric/moves.hpp"
#include "profile_moves.hpp"

namespace codonbayes {
namespace {

/// For each amino acid and column, how often the histories arrive there.
FloatMatrix count_arrivals(const FloatMatrix& totals, const CodonGraph& graph, int levels) {
  const StatisticRows rows(graph, levels);
  FloatMatrix arrivals(kAminoAcids, totals.columns());
  const auto add = [&](int a, int row) {
    std::ranges::transform(arrivals.row(a), totals.row(row), arrivals[a], std::plus());
  };
  for (int a = 0; a < kAminoAcids; ++a) add(a, StatisticRows::root(a));
  for (int level = 0; level < levels; ++level) {
    for (int pair = 0; pair < graph.pair_count(); ++pair) add(graph.pairs()[pair].to, rows.change(level, pair));
  }
  return arrivals;
}

double log_likelihood(const FloatMatrix& totals, const FloatMatrix& table) {
  double sum = 0;
  for (int row = 0; row < totals.rows(); ++row) {
    sum += std::transform_reduce(totals.row(row).begin(), totals.row(row).end(), table[row], 0.0);
  }
  return sum;
}

}  // namespace

void stretch_unvisited(const FloatMatrix& totals, const CodonMutation& mutation, const StrengthLevels& levels,
                       Stream& stream, ProfileBase& base, FloatMatrix& log_fitness) {
  const int columns = log_fitness.columns();
  const FloatMatrix arrivals = count_arrivals(totals, *mutation.graph, levels.count());
  std::vector<float> best_visited(columns, -INFINITY);
  int unvisited = 0;
  for (int a = 0; a < kAminoAcids; ++a) {
    for (int column = 0; column < columns; ++column) {
      if (arrivals[a][column] < 0.5F) {
        ++unvisited;
      } else {
        best_visited[column] = std::max(best_visited[column], log_fitness[a][column]);
      }
    }
  }

  double log_factor = 0;
  const auto stretched = [&] {
    FloatMatrix values = log_fitness;
    const auto extra = static_cast<float>(std::expm1(log_factor));
    for (int a = 0; a < kAminoAcids; ++a) {
      for (int column = 0; column < columns; ++column) {
        values[a][column] += arrivals[a][column] < 0.5F ? extra * (values[a][column] - best_visited[column]) : 0;
      }
    }
    normalise_profiles(values);
    return values;
  };
  FloatMatrix table;
  Metropolis chain(stream, [&] {
    const FloatMatrix values = stretched();
    tabulate_fitness(mutation, levels, values, table);
    return log_likelihood(totals, table) + base.log_density_if_scaled(values, unvisited, log_factor);
  });
  const int visited_beyond_first = (kAminoAcids - 1) * columns - unvisited;
  for (int move = 0; move < 2; ++move) chain.shift(log_factor, 1 / std::sqrt(4.0 + 1.5 * visited_beyond_first));
  log_fitness = stretched();
  base.scale(log_factor);
}

}  // namespace codonbayes
