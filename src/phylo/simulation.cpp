#include "codonbayes/phylo/simulation.hpp"

#include <array>

#include "site_groups.hpp"

namespace codonbayes {

std::uint8_t evolve(int branch, double length, const RateTable& table, std::uint8_t codon, Stream& stream,
                    std::vector<Event>& events) {
  for (double time = 0;;) {
    time += stream.exponential() / table.exit[codon];
    if (time >= length) return codon;
    std::array<double, kMoves> rates;
    for (int move = 0; move < kMoves; ++move) rates[move] = table.move[move][codon];
    const auto next = static_cast<std::uint8_t>(codon ^ kMoveMasks[stream.pick(rates)]);
    events.push_back({branch, static_cast<float>(time / length), codon, next});
    codon = next;
  }
}

std::vector<History> simulate_sites(const Tree& tree, const SiteProcesses& processes, const StreamFamily& streams,
                                    Alignment& alignment) {
  std::vector<History> histories(alignment.sites);
  for_each_batch(processes, [&](std::span<const int> sites, const GroupProcess& process) {
    std::vector<std::uint8_t> codons(tree.size());
    for (const int site : sites) {
      Stream stream = streams.at(site);
      histories[site].root = codons[0] = static_cast<std::uint8_t>(stream.pick(process.root));
      for (int node = 1; node < tree.size(); ++node) {
        codons[node] = evolve(node, processes.lengths[node], process.tables[processes.branch_class[node]],
                              codons[tree.nodes[node].parent], stream, histories[site].events);
        if (tree.is_tip(node)) alignment.at(tree.nodes[node].taxon, site) = codons[node];
      }
    }
  });
  return histories;
}

}  // namespace codonbayes
