#include "codonbayes/process/neutral_rates.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <map>
#include <numeric>
#include <span>

#include "codonbayes/process/fixation.hpp"

namespace codonbayes {
namespace {

constexpr int kSharingRounds = 20;

int nucleotide_at(int codon, int position) { return codon >> (4 - 2 * position) & 3; }

void normalize(std::span<double> values) {
  const double total = std::accumulate(values.begin(), values.end(), 0.0);
  for (double& value : values) value /= total;
}

/// The frequencies of states, from counts of sets of them.
CodonVector<double> share_counts(const std::map<std::uint64_t, double>& counts, std::uint64_t all_states) {
  CodonVector<double> frequencies{};
  const auto share = [&](std::uint64_t set, double count, CodonVector<double>& sums) {
    double total = 0;
    for (int state = 0; state < kCodons; ++state) total += (set >> state & 1) != 0 ? frequencies[state] : 0;
    for (int state = 0; state < kCodons; ++state) {
      if ((set >> state & 1) != 0)
        sums[state] += count * (total > 0 ? frequencies[state] / total : 1.0 / std::popcount(set));
    }
  };
  for (const auto& [set, count] : counts) {
    if (std::has_single_bit(set)) frequencies[std::countr_zero(set)] = count;
  }
  for (int round = 0; round < kSharingRounds; ++round) {
    CodonVector<double> sums{};
    if (counts.empty()) share(all_states, 1, sums);
    for (const auto& [set, count] : counts) share(set, count, sums);
    normalize(sums);
    frequencies = sums;
  }
  return frequencies;
}

std::map<CodonSet, double> count_codons(const Alignment& alignment, const GeneticCode& code) {
  std::vector<double> of_symbol(kMissing + 1 + alignment.ambiguities.size());
  for (const Symbol symbol : alignment.symbols) ++of_symbol[symbol];
  std::map<CodonSet, double> counts;
  for (std::size_t symbol = 0; symbol < of_symbol.size(); ++symbol) {
    if (symbol == kMissing || of_symbol[symbol] == 0) continue;
    counts[alignment.codons(static_cast<Symbol>(symbol), code)] += of_symbol[symbol];
  }
  return counts;
}

/// `target(from, to, position)` is what multiplies the exchangeability.
template <typename Target>
NeutralRates fill_neutral(const CodonGraph& graph, const Exchangeabilities& exchange,
                          const CodonVector<double>& frequencies, const Target& target) {
  NucleotideMatrix of_change{};
  for (std::size_t pair = 0; pair < exchange.size(); ++pair) {
    const auto [first, second] = Gtr::kPairs[pair];
    of_change[4 * first + second] = of_change[4 * second + first] = exchange[pair];
  }
  NeutralRates rates{frequencies};
  const auto fill = [&](std::span<const CodonGraph::Edge> edges, RateTable& table) {
    for (const auto& edge : edges) {
      const double rate =
          of_change[edge.nucleotides] * target(edge.codon, edge.codon ^ kMoveMasks[edge.move], 2 - edge.move / 3);
      table.move[edge.move][edge.codon] = rate;
      table.exit[edge.codon] += rate;
    }
  };
  fill(graph.synonymous_edges(), rates.synonymous);
  fill(graph.nonsynonymous_edges(), rates.nonsynonymous);
  return rates;
}

}  // namespace

CodonVector<double> observed_codon_frequencies(const Alignment& alignment, const GeneticCode& code) {
  return share_counts(count_codons(alignment, code), alignment.codons(kMissing, code));
}

PositionFrequencies observed_position_frequencies(const Alignment& alignment, const GeneticCode& code, bool pooled) {
  std::array<std::map<std::uint64_t, double>, 3> counts;
  for (const auto& [codons, count] : count_codons(alignment, code)) {
    for (int position = 0; position < 3; ++position) {
      std::uint64_t nucleotides = 0;
      for (int codon = 0; codon < kCodons; ++codon)
        nucleotides |= (codons >> codon & 1) << nucleotide_at(codon, position);
      counts[pooled ? 0 : position][nucleotides] += count;
    }
  }
  PositionFrequencies frequencies;
  for (int position = 0; position < 3; ++position) {
    std::copy_n(share_counts(counts[pooled ? 0 : position], 0b1111).begin(), kNucleotides,
                frequencies[position].begin());
  }
  return frequencies;
}

CodonVector<double> codon_frequencies(const PositionFrequencies& positions, const GeneticCode& code) {
  CodonVector<double> frequencies{};
  for (int codon = 0; codon < kCodons; ++codon) {
    if (code.is_stop(codon)) continue;
    frequencies[codon] = positions[0][codon >> 4] * positions[1][codon >> 2 & 3] * positions[2][codon & 3];
  }
  normalize(frequencies);
  return frequencies;
}

PositionFrequencies corrected_for_stops(const PositionFrequencies& observed, const GeneticCode& code) {
  constexpr int kSteps = 3 * 30;  // Of proportional fitting, one position at a time.
  PositionFrequencies corrected = observed;
  for (int step = 0; step < kSteps; ++step) {
    const int position = step % 3;
    const CodonVector<double> codons = codon_frequencies(corrected, code);
    std::array<double, kNucleotides> implied{};
    for (int codon = 0; codon < kCodons; ++codon) implied[nucleotide_at(codon, position)] += codons[codon];
    for (int base = 0; base < kNucleotides; ++base) {
      if (implied[base] > 0) corrected[position][base] *= observed[position][base] / implied[base];
    }
    normalize(corrected[position]);
  }
  return corrected;
}

RateTable NeutralRates::at(double omega, double alpha) const {
  RateTable table;
  for (int codon = 0; codon < kCodons; ++codon) {
    for (int move = 0; move < kMoves; ++move)
      table.move[move][codon] = alpha * synonymous.move[move][codon] + omega * nonsynonymous.move[move][codon];
    table.exit[codon] = alpha * synonymous.exit[codon] + omega * nonsynonymous.exit[codon];
  }
  return table;
}

double NeutralRates::flow(const RateTable& part) const {
  return std::inner_product(frequencies.begin(), frequencies.end(), part.exit.begin(), 0.0);
}

NeutralRates goldman_yang_rates(const CodonGraph& graph, const Exchangeabilities& exchange,
                                const CodonVector<double>& frequencies) {
  return fill_neutral(graph, exchange, frequencies, [&](int, int to, int) { return frequencies[to]; });
}

NeutralRates muse_gaut_rates(const CodonGraph& graph, const Exchangeabilities& exchange,
                             const PositionFrequencies& positions, const CodonVector<double>& fitness) {
  CodonVector<double> frequencies = codon_frequencies(positions, graph.code());
  for (int codon = 0; codon < kCodons; ++codon) frequencies[codon] *= std::exp(fitness[codon]);
  normalize(frequencies);
  return fill_neutral(graph, exchange, frequencies, [&](int from, int to, int position) {
    return positions[position][nucleotide_at(to, position)] * fixation_factor(fitness[to] - fitness[from]);
  });
}

ClassTable ClassTable::split_by(const std::vector<double>& rates) const {
  const int count = static_cast<int>(rates.size());
  ClassTable split{{}, {}, rates};
  for (const double omega : omegas) split.omegas.insert(split.omegas.end(), count, omega);
  for (const SiteClass& site : sites) {
    for (int rate = 0; rate < count; ++rate) {
      split.sites.push_back({site.weight / count, site.omega});
      for (int& place : split.sites.back().omega) place = place * count + rate;
    }
  }
  return split;
}

std::vector<double> ClassTable::mean_rates(const NeutralRates& rates) const {
  const double nonsynonymous = rates.flow(rates.nonsynonymous);
  // Where only one codon occurs nothing flows, and any scale will do.
  std::vector<double> means(sites.front().omega.size(), std::max(rates.flow(rates.synonymous), 1e-12));
  for (const SiteClass& site : sites) {
    for (std::size_t branch = 0; branch < means.size(); ++branch) {
      means[branch] += site.weight * omegas[site.omega[branch]] * nonsynonymous;
    }
  }
  return means;
}

}  // namespace codonbayes
