#pragma once

#include <cmath>
#include <map>
#include <vector>

#include "codonbayes/phylo/site_processes.hpp"
#include "codonbayes/process/selection.hpp"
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
             std::vector<double> branch_sizes = {1})
      : parameters{{}, {0.2, 0.3, 0.35, 0.15}, {0.1, 0.3, 0.05, 0.12, 0.35, 0.08}, log_profile},
        sizes(std::move(branch_sizes)),
        site_group(sites) {
    for (int node = 0; node < tree.size(); ++node) {
      lengths.push_back(tree.nodes[node].length.value_or(0));
      branch_class.push_back(node % static_cast<int>(sizes.size()));
    }
  }

  [[nodiscard]] CodonMutation mutation() const {
    return {graph, {parameters.frequencies, parameters.exchangeabilities}};
  }

  [[nodiscard]] SiteProcesses processes() const {
    return {site_group, branch_class, lengths, [this](int /*group*/, GroupProcess& process) {
              process.root = equilibrium(mutation(), {parameters.log_profile});
              process.neutral_exit = mutation().mean_exit;
              process.tables.resize(sizes.size());
              for (std::size_t i = 0; i < sizes.size(); ++i) {
                fill_rates(mutation(), {parameters.log_profile, sizes[i]}, process.tables[i]);
              }
            }};
  }

  [[nodiscard]] dense::Matrix generator(int node) const {
    dense::Parameters on_branch = parameters;
    on_branch.population_size = sizes[branch_class[node]];
    return dense::generator(on_branch);
  }

  [[nodiscard]] std::vector<dense::Matrix> transitions() const {
    std::map<std::pair<int, double>, dense::Matrix> known;
    std::vector<dense::Matrix> matrices(lengths.size());
    for (int node = 1; node < std::ssize(lengths); ++node) {
      const auto [entry, is_new] = known.try_emplace({branch_class[node], lengths[node]});
      if (is_new) entry->second = dense::exponential(generator(node), lengths[node]);
      matrices[node] = entry->second;
    }
    return matrices;
  }

  dense::Parameters parameters;
  CodonGraph graph{GeneticCode()};
  std::vector<double> sizes;
  std::vector<int> site_group;
  std::vector<int> branch_class;
  std::vector<double> lengths;
};

}  // namespace codonbayes
