#include "codonbayes/phylo/simulation.hpp"

#include <array>

#include "site_groups.hpp"

namespace codonbayes {
namespace {

std::uint8_t draw_neighbour(const RateTable& table, std::uint8_t codon, Stream& stream) {
  std::array<double, kMoves> rates;
  for (int move = 0; move < kMoves; ++move) rates[move] = table.move[move][codon];
  return static_cast<std::uint8_t>(codon ^ kMoveMasks[stream.pick(rates)]);
}

}  // namespace

std::uint8_t evolve(int branch, double length, const RateTable& table, std::uint8_t codon, Stream& stream,
                    std::vector<Event>& events) {
  for (double time = 0;;) {
    time += stream.exponential() / table.exit[codon];
    if (time >= length) return codon;
    const std::uint8_t next = draw_neighbour(table, codon, stream);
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

// Waiting has no memory, so what a branch leaves of one exponential variate serves for the next branch.
std::vector<Symbol> simulate_tips(const Tree& tree, const SiteProcesses& processes, const StreamFamily& streams) {
  const std::size_t sites = processes.site_group.size();
  std::vector<int> parents;
  std::vector<std::pair<int, std::size_t>> tips;  // With the start of their rows.
  for (int node = 0; node < tree.size(); ++node) {
    parents.push_back(tree.nodes[node].parent);
    if (tree.is_tip(node)) tips.emplace_back(node, tree.nodes[node].taxon * sites);
  }
  std::vector<Symbol> symbols(tips.size() * sites);
  for_each_batch(processes, [&](std::span<const int> batch, const GroupProcess& process) {
    std::vector<std::uint8_t> codons(parents.size());
    for (const int site : batch) {
      Stream stream = streams.at(site);
      codons[0] = static_cast<std::uint8_t>(stream.pick(process.root));
      double wait = stream.exponential();
      for (std::size_t node = 1; node < parents.size(); ++node) {
        const RateTable& table = process.tables[processes.branch_class[node]];
        std::uint8_t codon = codons[parents[node]];
        double left = processes.lengths[node];
        for (; wait < left * table.exit[codon]; wait = stream.exponential()) {
          left -= wait / table.exit[codon];
          codon = draw_neighbour(table, codon, stream);
        }
        wait -= left * table.exit[codon];
        codons[node] = codon;
      }
      for (const auto& [node, row] : tips) symbols[row + site] = codons[node];
    }
  });
  return symbols;
}

}  // namespace codonbayes
