#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "codonbayes/numeric/parallel.hpp"
#include "codonbayes/process/codon_graph.hpp"
#include "estimate.hpp"
#include "predicted_tables.hpp"
#include "residues.hpp"

namespace codonbayes {
namespace {

/// Changes of less than this either way are nearly neutral (Tamuri, dos Reis and Goldstein 2012).
constexpr int kNearlyNeutral = 2;
/// The bins are of width 1 up to here, and then there is one for all beyond.
constexpr int kWidestEffect = 10;
constexpr int kEffectBins = 2 * kWidestEffect + 2;

using EffectShares = std::array<double, kEffectBins>;

/// Of the mutations, and of the substitutions. An effect on an edge goes to the milder side; one of 0 to both.
std::array<EffectShares, 2> bin_effects(std::span<const FitnessEffect> effects) {
  std::array<EffectShares, 2> shares{};
  const auto add = [&](int bin, double part, const FitnessEffect& effect) {
    shares[0][bin] += part * effect.mutations;
    shares[1][bin] += part * effect.substitutions;
  };
  for (const FitnessEffect& effect : effects) {
    const int steps = static_cast<int>(std::clamp<double>(std::ceil(std::abs(effect.selection)) - 1, 0, kWidestEffect));
    const double part = effect.selection == 0 ? 0.5 : 1;
    if (effect.selection <= 0) add(kWidestEffect - steps, part, effect);
    if (effect.selection >= 0) add(kWidestEffect + 1 + steps, part, effect);
  }
  for (EffectShares& kind : shares) {
    const double total = std::accumulate(kind.begin(), kind.end(), 0.0);
    for (double& share : kind) share /= total;
  }
  return shares;
}

Files effect_tables(const Predicting& from) {
  if (from.predictor.fitness_effects(from.states.front()).empty()) return {};
  std::vector<std::array<EffectShares, 2>> by_state(from.states.size());
  parallel_for(by_state.size(),
               [&](std::size_t at) { by_state[at] = bin_effects(from.predictor.fitness_effects(from.states[at])); });
  const auto cells = [&](int first, int end) {
    std::string text;
    for (int kind = 0; kind < 2; ++kind) {
      std::vector<double> sums;
      for (const auto& shares : by_state)
        sums.push_back(std::accumulate(shares[kind].begin() + first, shares[kind].begin() + end, 0.0));
      text += interval_cells(estimate_from(std::move(sums)));
    }
    return text + '\n';
  };
  const std::string headings =
      headings_of("mutations", Cells::kEstimates) + headings_of("substitutions", Cells::kEstimates) + '\n';
  std::string bins = "low\thigh" + headings;
  for (int bin = 0; bin < kEffectBins; ++bin) {
    bins += fmt::format("{}\t{}{}", bin == 0 ? "-inf" : std::to_string(bin - 1 - kWidestEffect),
                        bin + 1 == kEffectBins ? "inf" : std::to_string(bin - kWidestEffect), cells(bin, bin + 1));
  }
  constexpr int kZero = kWidestEffect + 1;
  return {
      {"dfe.tsv", bins},
      {"dfe_shares.tsv",
       fmt::format("effect{}deleterious{}nearly_neutral{}beneficial{}", headings, cells(0, kZero - kNearlyNeutral),
                   cells(kZero - kNearlyNeutral, kZero + kNearlyNeutral), cells(kZero + kNearlyNeutral, kEffectBins))}};
}

std::string selection_cells(std::vector<double> coefficients) {
  const auto share = [&](auto holds) {
    return static_cast<double>(std::ranges::count_if(coefficients, holds)) / static_cast<double>(coefficients.size());
  };
  const double deleterious = share([](double value) { return value < -kNearlyNeutral; });
  const double beneficial = share([](double value) { return value > kNearlyNeutral; });
  const Estimate estimate = estimate_from(std::move(coefficients));
  return fmt::format("\t{:.5g}\t{:.5g}\t{:.5g}\t{:.4g}\t{:.4g}\n", estimate.mean, estimate.lower, estimate.upper,
                     deleterious, beneficial);
}

/// The reference's amino acid or, where that has none, the commonest. -1 for a site without data.
int own_amino_acid(const Predicting& from, std::size_t site) {
  const Reference& reference = from.options.reference;
  const char letter = reference.empty() ? 'X' : reference[site].value_or(Residue{0, 'X'}).letter;
  if (letter != 'X') return static_cast<int>(kAminoAcidLetters.find(letter));
  const auto counts = amino_acid_counts(from.data, site);
  const auto* const most = std::ranges::max_element(counts);
  return *most > 0 ? static_cast<int>(most - counts.begin()) : -1;
}

std::string selection_table(const Predicting& from) {
  std::vector<SiteFitness> by_state(from.states.size());
  parallel_for(by_state.size(), [&](std::size_t at) { by_state[at] = from.predictor.site_fitness(from.states[at]); });
  std::array<std::array<int, kAminoAcids>, kAminoAcids> are_neighbours{};
  const CodonGraph graph(from.data.code);
  for (const auto& [first, second] : graph.pairs()) are_neighbours[first][second] = 1;

  const Reference& reference = from.options.reference;
  std::vector<std::string> rows(from.data.alignment.sites);
  parallel_for(rows.size(), [&](std::size_t site) {
    std::vector<std::array<double, kAminoAcids>> fitness(by_state.size());
    for (std::size_t at = 0; at < by_state.size(); ++at) {
      const auto& [log_fitness, site_row, scale] = by_state[at];
      for (int a = 0; a < kAminoAcids; ++a) fitness[at][a] = scale * (*log_fitness)[site_row[site] * kAminoAcids + a];
    }
    const std::string start = fmt::format("{}{}", site + 1, reference.empty() ? "" : reference_cells(reference[site]));
    const int own = own_amino_acid(from, site);
    for (int change = 0; change < kAminoAcids * kAminoAcids; ++change) {
      const int old = change / kAminoAcids;
      const int fresh = change % kAminoAcids;
      if (old == fresh || (old != own && !from.options.all_changes)) continue;
      std::vector<double> coefficients(fitness.size());
      for (std::size_t at = 0; at < fitness.size(); ++at) coefficients[at] = fitness[at][fresh] - fitness[at][old];
      rows[site] += fmt::format("{}\t{}\t{}\t{}{}", start, kAminoAcidLetters[old], kAminoAcidLetters[fresh],
                                are_neighbours[old][fresh], selection_cells(std::move(coefficients)));
    }
  });
  return fmt::format("site{}\tfrom\tto\tone_mutation{}\tp_deleterious\tp_beneficial\n{}",
                     reference.empty() ? "" : kReferenceHeadings, headings_of("S", Cells::kEstimates),
                     fmt::join(rows, ""));
}

}  // namespace

Files fitness_tables(const Predicting& from) {
  Files files = effect_tables(from);
  if (from.predictor.site_fitness(from.states.front()).log_fitness) files["selection.tsv"] = selection_table(from);
  return files;
}

}  // namespace codonbayes
