#include "codonbayes/process/selection.hpp"

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "selection.cpp"
#include <hwy/foreach_target.h>
// The next header is read once for each target, so it follows foreach_target.h.
#include "codonbayes/process/fixation-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace codonbayes::HWY_NAMESPACE {

void fixation_factors(const CodonGraph& graph, const Selection& selection, std::array<double, kMaxPairs>& factors) {
  const hn::ScalableTag<double> d;
  const std::size_t links = graph.pairs().size() / 2;
  HWY_ALIGN std::array<double, kMaxPairs / 2> forward{};
  HWY_ALIGN std::array<double, kMaxPairs / 2> backward;
  for (std::size_t link = 0; link < links; ++link) {
    const auto [from, to] = graph.pairs()[2 * link];
    forward[link] = selection.strength.population_size * (selection.log_fitness[to] - selection.log_fitness[from]);
  }
  for (std::size_t link = 0; link < links; link += hn::Lanes(d)) {
    const auto s = hn::Load(d, &forward[link]);
    const auto [uphill, downhill] = fixation(d, hn::Abs(s));
    const auto omega = hn::Set(d, selection.strength.omega);
    const auto forward_gains = s > hn::Zero(d);
    hn::Store(omega * hn::IfThenElse(forward_gains, uphill, downhill), d, &forward[link]);
    hn::Store(omega * hn::IfThenElse(forward_gains, downhill, uphill), d, &backward[link]);
  }
  for (std::size_t link = 0; link < links; ++link) {
    factors[2 * link] = forward[link];
    factors[2 * link + 1] = backward[link];
  }
}

void fill_selected_rates(const CodonMutation& mutation, const Selection& selection, RateTable& table) {
  std::array<double, kMaxPairs> factors;
  fixation_factors(*mutation.graph, selection, factors);
  table.move = mutation.synonymous.move;
  for (const auto& edge : mutation.graph->nonsynonymous_edges()) {
    table.move[edge.move][edge.codon] = mutation.nucleotide_rates[edge.nucleotides] * factors[edge.pair];
  }
  const hn::ScalableTag<double> d;
  for (std::size_t codon = 0; codon < kCodons; codon += hn::Lanes(d)) {
    auto exit = hn::Zero(d);
    for (const auto& move : table.move) exit += hn::Load(d, &move[codon]);
    hn::Store(exit, d, &table.exit[codon]);
  }
}

}  // namespace codonbayes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace codonbayes {
namespace {

AminoAcidVector relative_fitness(const Selection& selection) {
  const double best = *std::ranges::max_element(selection.log_fitness);
  AminoAcidVector fitness;
  for (int a = 0; a < kAminoAcids; ++a) {
    fitness[a] = std::exp(selection.strength.population_size * (selection.log_fitness[a] - best));
  }
  return fitness;
}

}  // namespace

HWY_EXPORT(fixation_factors);
HWY_EXPORT(fill_selected_rates);

void fill_rates(const CodonMutation& mutation, const Selection& selection, RateTable& table) {
  HWY_DYNAMIC_DISPATCH(fill_selected_rates)(mutation, selection, table);
}

CodonVector<double> equilibrium(const CodonMutation& mutation, const Selection& selection) {
  const GeneticCode& code = mutation.graph->code();
  const AminoAcidVector fitness = relative_fitness(selection);
  double total = 0;
  for (int a = 0; a < kAminoAcids; ++a) total += mutation.amino_acid_weights[a] * fitness[a];
  CodonVector<double> probabilities{};
  for (int codon = 0; codon < kCodons; ++codon) {
    if (code.is_stop(codon)) continue;
    probabilities[codon] = mutation.codon_weights[codon] * fitness[code.amino_acid(codon)] * (1 / total);
  }
  return probabilities;
}

double predicted_omega(const CodonMutation& mutation, const Selection& selection) {
  std::array<double, kMaxPairs> factors;
  HWY_DYNAMIC_DISPATCH(fixation_factors)(*mutation.graph, selection, factors);
  const AminoAcidVector fitness = relative_fitness(selection);
  double mutations = 0;
  double substitutions = 0;
  for (int pair = 0; pair < mutation.graph->pair_count(); ++pair) {
    const double flow = fitness[mutation.graph->pairs()[pair].from] * mutation.pair_flow[pair];
    mutations += flow;
    substitutions += flow * factors[pair];
  }
  return substitutions / mutations;
}

}  // namespace codonbayes
#endif
