#include "codonbayes/parameters/omega_analysis.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "codonbayes/core/error.hpp"
#include "codonbayes/parameters/coordinates.hpp"

namespace codonbayes {
namespace {

/// Codons of frequency 0 are never visited, which can leave no way between the codons of a site.
void refuse_impossible_sites(const Dataset& data, const CodonVector<double>& frequencies) {
  std::vector<CodonSet> islands;
  for (int codon = 0; codon < kCodons; ++codon) {
    if (frequencies[codon] == 0) continue;
    CodonSet neighbours = 0;
    for (const int mask : kMoveMasks) neighbours |= CodonSet{1} << (codon ^ mask);
    CodonSet joined = CodonSet{1} << codon;
    for (const CodonSet island : islands) joined |= (island & neighbours) != 0 ? island : 0;
    std::erase_if(islands, [&](CodonSet island) { return (island & joined) != 0; });
    islands.push_back(joined);
  }
  if (islands.size() == 1) return;
  const Alignment& alignment = data.alignment;
  for (std::size_t site = 0; site < alignment.sites; ++site) {
    std::vector<CodonSet> left = islands;
    for (std::size_t taxon = 0; taxon < alignment.taxa.size(); ++taxon) {
      const CodonSet seen = alignment.codons(alignment.at(taxon, site), data.code);
      std::erase_if(left, [&](CodonSet island) { return (island & seen) == 0; });
    }
    if (!left.empty()) continue;
    throw InputError(
        {"--frequencies"},
        fmt::format("site {} is impossible: every path between its codons has one of frequency 0", site + 1),
        "choose frequencies that need less data, such as f1x4 or equal");
  }
}

}  // namespace

OmegaAnalysis::OmegaAnalysis(Dataset dataset, RateModel rate_model, OmegaModel omega_model, Arrays fixed_values)
    : data(std::move(dataset)),
      rates(std::move(rate_model)),
      omega(std::move(omega_model)),
      fixed(std::move(fixed_values)) {
  omega.branch_class.resize(data.tree.size());
  std::vector<std::string> known = rates.given;
  for (const ParameterList* list : {&rates.parameters, &omega.parameters}) {
    const Coordinates coordinates(*list, fixed);
    known.insert(known.end(), coordinates.names().begin(), coordinates.names().end());
  }
  for (const auto& entry : fixed) {
    if (std::ranges::count(known, entry.first) == 0) refuse_unknown_parameter(entry.first, known);
  }
  const Coordinates of_rates(rates.parameters, fixed);
  Point start;
  of_rates.encode({}, start);
  refuse_impossible_sites(data, rates.rates(of_rates.decode(start)).frequencies);
}

OmegaProcess OmegaAnalysis::process(const Estimates& estimates) const {
  OmegaProcess process{rates.rates(estimates.values), omega.classes(estimates.values), estimates.lengths};
  const std::vector<double> mean_rates = process.classes.mean_rates(process.rates);
  for (std::size_t node = 0; node < process.times.size(); ++node)
    process.times[node] /= mean_rates[omega.branch_class[node]];
  return process;
}

}  // namespace codonbayes
