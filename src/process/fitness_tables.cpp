#include "codonbayes/process/fitness_tables.hpp"

#include <algorithm>

#include "codonbayes/numeric/parallel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "fitness_tables.cpp"
#include <hwy/foreach_target.h>
// The next header is read once for each target, so it follows foreach_target.h.
#include "codonbayes/process/fixation-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace codonbayes::HWY_NAMESPACE {

using Floats = hn::ScalableTag<float>;
using Vector = hn::Vec<Floats>;

void tabulate_root(const CodonMutation& mutation, float size, const Vector* log_fitness, int column,
                   FloatMatrix& table) {
  const Floats d;
  Vector best = log_fitness[0];
  for (int a = 1; a < kAminoAcids; ++a) best = hn::Max(best, log_fitness[a]);
  Vector scaled[kAminoAcids];
  Vector total = hn::Zero(d);
  for (int a = 0; a < kAminoAcids; ++a) {
    scaled[a] = hn::Set(d, size) * (log_fitness[a] - best);
    const Vector weight = hn::Set(d, static_cast<float>(mutation.amino_acid_weights[a]));
    total = hn::MulAdd(weight, hn::Exp(d, hn::Max(scaled[a], hn::Set(d, -80.0F))), total);
  }
  const Vector log_total = hn::Log(d, total);
  for (int a = 0; a < kAminoAcids; ++a) hn::Store(scaled[a] - log_total, d, table[StatisticRows::root(a)] + column);
}

void tabulate_columns(const CodonMutation& mutation, const StrengthLevels& levels, const FloatMatrix& log_fitness,
                      int begin, int end, FloatMatrix& table) {
  const Floats d;
  const CodonGraph& graph = *mutation.graph;
  const StatisticRows rows(graph, levels.count());
  std::array<float, 16> rates;
  std::ranges::copy(mutation.nucleotide_rates, rates.begin());

  for (int column = begin; column < end; column += static_cast<int>(hn::Lanes(d))) {
    Vector fitness[kAminoAcids];
    for (int a = 0; a < kAminoAcids; ++a) fitness[a] = hn::Load(d, log_fitness[a] + column);
    tabulate_root(mutation, static_cast<float>(levels.root_size), fitness, column, table);

    for (int level = 0; level < levels.count(); ++level) {
      const Vector size = hn::Set(d, static_cast<float>(levels.strengths[level].population_size));
      const auto omega = static_cast<float>(levels.strengths[level].omega);
      Vector factor[kMaxPairs];
      // The exponentials and the logarithms have a loop each, so that the processor overlaps several of them.
      for (int pair = 0; pair < graph.pair_count(); pair += 2) {
        const auto [from, to] = graph.pairs()[pair];
        factor[pair + 1] = size * (fitness[to] - fitness[from]);
        factor[pair] = fixation(d, hn::Abs(factor[pair + 1])).uphill;
      }
      for (int pair = 0; pair < graph.pair_count(); pair += 2) {
        const Vector uphill = factor[pair];
        const Vector log_uphill = hn::Log(d, uphill * hn::Set(d, omega));
        const Vector loss = hn::Min(factor[pair + 1], hn::Zero(d));
        const Vector gain = hn::Max(factor[pair + 1], hn::Zero(d));
        hn::Store(log_uphill + loss, d, table[rows.change(level, pair)] + column);
        hn::Store(log_uphill - gain, d, table[rows.change(level, pair + 1)] + column);
        factor[pair] = uphill + loss;
        factor[pair + 1] = uphill - gain;
      }
      const auto edges = graph.nonsynonymous_edges();
      auto edge = edges.begin();
      for (int codon = 0; codon < kCodons; ++codon) {
        Vector stay = hn::Zero(d);
        for (; edge != edges.end() && edge->codon == codon; ++edge) {
          stay = hn::NegMulAdd(hn::Set(d, rates[edge->nucleotides]), factor[edge->pair], stay);
        }
        hn::Store(stay * hn::Set(d, omega), d, table[rows.dwell(level, codon)] + column);
      }
    }
  }
}

NucleotideMatrix sum_exposures(const CodonGraph& graph, const StatisticRows& rows, const FloatMatrix& totals,
                               const FloatMatrix& table) {
  const Floats d;
  NucleotideMatrix exposures{};
  for (int column = 0; column < table.stride(); column += static_cast<int>(hn::Lanes(d))) {
    Vector sums[std::tuple_size_v<NucleotideMatrix>];
    for (Vector& sum : sums) sum = hn::Zero(d);
    for (int level = 0; level < rows.levels(); ++level) {
      Vector factor[kMaxPairs];
      for (int pair = 0; pair < graph.pair_count(); ++pair) {
        factor[pair] = hn::Exp(d, hn::Max(hn::Load(d, table[rows.change(level, pair)] + column), hn::Set(d, -50.0F)));
      }
      const auto dwell = [&](int codon) { return totals[rows.dwell(level, codon)] + column; };
      for (const auto& edge : graph.nonsynonymous_edges()) {
        sums[edge.nucleotides] = hn::MulAdd(hn::Load(d, dwell(edge.codon)), factor[edge.pair], sums[edge.nucleotides]);
      }
    }
    for (std::size_t i = 0; i < exposures.size(); ++i) exposures[i] += hn::GetLane(hn::SumOfLanes(d, sums[i]));
  }
  return exposures;
}

}  // namespace codonbayes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace codonbayes {

HWY_EXPORT(tabulate_columns);
HWY_EXPORT(sum_exposures);

void tabulate_fitness(const CodonMutation& mutation, const StrengthLevels& levels, const FloatMatrix& log_fitness,
                      FloatMatrix& table) {
  table.reshape(StatisticRows(*mutation.graph, levels.count()).count(), log_fitness.columns());
  parallel_ranges(table.stride(), kProfileGrain, [&](int begin, int end) {
    HWY_DYNAMIC_DISPATCH(tabulate_columns)(mutation, levels, log_fitness, begin, end, table);
  });
}

NucleotideMatrix nucleotide_exposures(const CodonGraph& graph, const StatisticRows& rows, const FloatMatrix& totals,
                                      const FloatMatrix& table, const std::array<double, kCodons>& codon_lengths) {
  NucleotideMatrix exposures = HWY_DYNAMIC_DISPATCH(sum_exposures)(graph, rows, totals, table);
  for (const auto& edge : graph.synonymous_edges()) exposures[edge.nucleotides] += codon_lengths[edge.codon];
  return exposures;
}

}  // namespace codonbayes
#endif
