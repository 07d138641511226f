#pragma once

#include <cmath>
#include <map>
#include <vector>

#include "codonbayes/phylo/branch_effects.hpp"
#include "support/dense_reference.hpp"
#include "support/examples.hpp"

namespace codonbayes {

/// The named amino acids get these values, and all others `rest`.
inline AminoAcidVector log_profile_of(const std::map<char, double>& named, double rest) {
  AminoAcidVector profile;
  profile.fill(std::log(rest));
  for (const auto& [letter, value] : named) profile[kAminoAcidLetters.find(letter)] = std::log(value);
  return profile;
}

/// Sites that all have one profile, in the product's form and in the dense one. Branches take turns at the sizes.
struct OneProfile {
  OneProfile(const Tree& tree, std::size_t sites, const AminoAcidVector& log_profile,
             const std::vector<double>& sizes = {1})
      : parameters{{}, {0.2, 0.3, 0.35, 0.15}, {0.1, 0.3, 0.05, 0.12, 0.35, 0.08}, log_profile}, site_group(sites) {
    for (int node = 0; node < tree.size(); ++node) {
      lengths.push_back(tree.nodes[node].length.value_or(0));
      effects.log_values.push_back(node == 0 ? 0 : std::log(sizes[node % sizes.size()]));
    }
  }

  [[nodiscard]] CodonMutation mutation() const {
    return {graph, {parameters.frequencies, parameters.exchangeabilities}};
  }

  [[nodiscard]] SiteProcesses processes() const {
    return effects.processes(
        mutation(), site_group, [this](int /*site*/) { return Selection{parameters.log_profile}; }, lengths);
  }

  [[nodiscard]] dense::Matrix generator(int node) const {
    dense::Parameters on_branch = parameters;
    on_branch.population_size = std::exp(effects.log_values[node]);
    return dense::generator(on_branch);
  }

  [[nodiscard]] std::vector<dense::Matrix> transitions() const {
    std::map<std::pair<double, double>, dense::Matrix> known;
    std::vector<dense::Matrix> matrices(lengths.size());
    for (int node = 1; node < std::ssize(lengths); ++node) {
      const auto [entry, is_new] = known.try_emplace({effects.log_values[node], lengths[node]});
      if (is_new) entry->second = dense::exponential(generator(node), lengths[node]);
      matrices[node] = entry->second;
    }
    return matrices;
  }

  dense::Parameters parameters;
  CodonGraph graph{GeneticCode()};
  std::vector<int> site_group;
  BranchEffects effects;
  std::vector<double> lengths;
};

}  // namespace codonbayes
