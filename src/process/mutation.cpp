#include "codonbayes/process/mutation.hpp"

#include <cstddef>

namespace codonbayes {

NucleotideMatrix Gtr::rates() const {
  NucleotideMatrix rates{};
  double mean = 0;
  for (std::size_t i = 0; i < kPairs.size(); ++i) {
    const auto [x, y] = kPairs[i];
    rates[4 * x + y] = exchangeabilities[i] * frequencies[y];
    rates[4 * y + x] = exchangeabilities[i] * frequencies[x];
    mean += 2 * frequencies[x] * rates[4 * x + y];
  }
  for (double& rate : rates) rate /= mean;
  return rates;
}

AminoAcidVector Gtr::amino_acid_weights(const GeneticCode& code) const {
  AminoAcidVector weights{};
  for (int codon = 0; codon < kCodons; ++codon) {
    if (!code.is_stop(codon)) weights[code.amino_acid(codon)] += codon_weight(codon);
  }
  return weights;
}

CodonMutation::CodonMutation(const CodonGraph& codon_graph, const Gtr& gtr)
    : graph(&codon_graph), nucleotide_rates(gtr.rates()), amino_acid_weights(gtr.amino_acid_weights(graph->code())) {
  double total_weight = 0;
  for (int codon = 0; codon < kCodons; ++codon) {
    if (!graph->code().is_stop(codon)) codon_weights[codon] = gtr.codon_weight(codon);
    total_weight += codon_weights[codon];
  }
  for (const auto& edge : graph->synonymous_edges()) {
    const double rate = nucleotide_rates[edge.nucleotides];
    synonymous.move[edge.move][edge.codon] = rate;
    synonymous.exit[edge.codon] += rate;
    mean_synonymous_exit += codon_weights[edge.codon] * rate / total_weight;
  }
  for (const auto& edge : graph->nonsynonymous_edges()) {
    const double flow = codon_weights[edge.codon] * nucleotide_rates[edge.nucleotides];
    pair_flow[edge.pair] += flow;
    mean_nonsynonymous_exit += flow / total_weight;
  }
}

}  // namespace codonbayes
