#include "branch_dnds.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "codonbayes/process/selection.hpp"

namespace codonbayes::bayescode {
namespace {

/// At the equilibrium of this selection.
double nonsynonymous_mutation_rate(const CodonMutation& mutation, const Selection& selection) {
  const CodonGraph& graph = *mutation.graph;
  const CodonVector<double> codons = equilibrium(mutation, selection);
  AminoAcidVector shares{};
  for (int codon = 0; codon < kCodons; ++codon) {
    if (!graph.code().is_stop(codon)) shares[graph.code().amino_acid(codon)] += codons[codon];
  }
  double rate = 0;
  for (int pair = 0; pair < graph.pair_count(); ++pair) {
    const int from = graph.pairs()[pair].from;
    rate += shares[from] * mutation.pair_flow[pair] / mutation.amino_acid_weights[from];
  }
  return rate;
}

}  // namespace

std::vector<double> branch_dnds(const Chain& chain, std::size_t point) {
  const CodonGraph graph(chain.analysis().data.code);
  const CodonMutation mutation(graph, chain.gtr(point));
  const std::vector<double> rows = chain.site_profiles(point);
  std::map<Profile, int> sites_with;
  for (auto row = rows.begin(); row != rows.end(); row += kAminoAcids) {
    Profile profile;
    std::copy_n(row, kAminoAcids, profile.begin());
    ++sites_with[profile];
  }

  const std::span<const double> sizes = chain.values(point, "branch_ne");
  std::vector<double> mutations(sizes.size());
  std::vector<double> ratios(sizes.size());
  for (const auto& [profile, sites] : sites_with) {
    Selection selection{profile};
    for (double& value : selection.log_fitness) value = std::log(std::max(value, std::numeric_limits<double>::min()));
    for (std::size_t branch = 0; branch < sizes.size(); ++branch) {
      selection.strength.population_size = sizes[branch];
      const double weight = sites * nonsynonymous_mutation_rate(mutation, selection);
      mutations[branch] += weight;
      ratios[branch] += weight * predicted_omega(mutation, selection);
    }
  }
  std::ranges::transform(ratios, mutations, ratios.begin(), std::divides());
  return ratios;
}

}  // namespace codonbayes::bayescode
