#include "codonbayes/process/codon_graph.hpp"

#include <stdexcept>

namespace codonbayes {

CodonGraph::CodonGraph(const GeneticCode& code) : code_(code) {
  for (auto& row : pair_index_) row.fill(kSynonymous);
  const auto add_pair = [&](int from, int to) {
    pair_index_[from][to] = static_cast<std::int16_t>(pair_count());
    pairs_from_[from].push_back(pair_count());
    pairs_.push_back({from, to});
  };
  for (int codon = 0; codon < kCodons; ++codon) {
    for (int move = 0; move < kMoves; ++move) {
      const int neighbour = codon ^ kMoveMasks[move];
      if (code.is_stop(codon) || code.is_stop(neighbour)) continue;
      const int source = code.amino_acid(codon);
      const int target = code.amino_acid(neighbour);
      if (source != target && pair_index_[source][target] == kSynonymous) {
        add_pair(source, target);
        add_pair(target, source);
      }
      (source == target ? synonymous_ : nonsynonymous_)
          .push_back({static_cast<std::uint8_t>(codon), static_cast<std::uint8_t>(move),
                      static_cast<std::uint8_t>(nucleotide_change(codon, neighbour)), pair_index_[source][target]});
    }
  }
  if (pair_count() > kMaxPairs) throw std::logic_error("a genetic code has more amino-acid pairs than kMaxPairs");
}

}  // namespace codonbayes
