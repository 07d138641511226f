#include "codonbayes/blocks/outputs.hpp"

#include <algorithm>

#include "tree_averages.hpp"

namespace codonbayes {
namespace {

std::vector<double> omega0_by_column(const CodonMutation& mutation, const SiteProfiles& profiles, Strength strength) {
  return profiles.by_column([&](const AminoAcidVector& profile) {
    return predicted_omega(mutation, {profile, strength});
  });
}

std::vector<double> typical_omega0_by_column(const CodonBlocks& blocks) {
  return omega0_by_column(blocks.mutation.process(), blocks.profiles,
                          typical_strength(blocks.branches.effects(), blocks.branches.lengths()));
}

std::vector<double> count_substitutions(const Histories& histories, const GeneticCode& code, bool synonymous) {
  std::vector<double> counts;
  for (const History& history : histories.all()) {
    counts.push_back(static_cast<double>(std::ranges::count_if(history.events, [&](const Event& event) {
      return event.is_substitution() && (code.amino_acid(event.from) == code.amino_acid(event.to)) == synonymous;
    })));
  }
  return counts;
}

}  // namespace

Variable site_variable(const std::string& name, const std::string& description, Monitor monitor) {
  return {"site_" + name, description, "", {"site"}, monitor, "", "sites", name};
}

void declare_omega0(Declarations& declared, CodonBlocks blocks) {
  declared.derived_scalar({"omega0", "dN/dS that the profiles predict, mean over sites", "", {}, Monitor::kHeadline},
                          [blocks] { return blocks.profiles.mean_over_sites(typical_omega0_by_column(blocks)); });
  blocks.profiles.declare_by_column(declared, "omega0", "dN/dS that the profile predicts",
                                    [blocks] { return typical_omega0_by_column(blocks); });
}

void declare_branch_omega0(Declarations& declared, CodonBlocks blocks) {
  const auto by_branch = [blocks] {
    const BranchEffects& effects = blocks.branches.effects();
    const BranchLevels levels = effects.levels();
    const CodonMutation mutation = blocks.mutation.process();
    std::vector<double> omegas(effects.log_values.size() - 1);
    for (int level = 0; level < levels.count(); ++level) {
      const Strength strength = strength_of(effects.effect, levels.log_values[level]);
      const double omega = blocks.profiles.mean_over_sites(omega0_by_column(mutation, blocks.profiles, strength));
      for (int node = 1; node <= std::ssize(omegas); ++node) omegas[node - 1] += levels.weights_of(node)[level] * omega;
    }
    return omegas;
  };
  declared.derived({.name = "branch_omega0",
                    .description = "dN/dS that the profiles predict at the branch's population size",
                    .dimensions = {"branch"},
                    .monitor = Monitor::kSupporting,
                    .table = "branches",
                    .column = "branch_omega0"},
                   by_branch);
}

void declare_site_omega_star(Declarations& declared, CodonBlocks blocks) {
  if (!blocks.omegas.differs_between_sites()) return;
  declared.thinned(site_variable("omega_star", "factor on the non-synonymous rates"),
                   [blocks] { return blocks.omegas.by_site(); });
}

void declare_site_selection(Declarations& declared, CodonBlocks blocks) {
  declared.thinned(site_variable("omega", "dN/dS: the site's factor times the dN/dS that its profile predicts"),
                   [blocks] {
                     const std::vector<double> omega0 = typical_omega0_by_column(blocks);
                     std::vector<double> omegas = blocks.omegas.by_site();
                     for (std::size_t site = 0; site < omegas.size(); ++site)
                       omegas[site] *= omega0[blocks.profiles.site_column()[site]];
                     return omegas;
                   });
  // One factor for the gene tests no site.
  if (blocks.omegas.differs_between_sites()) {
    declared.thinned(
        site_variable("p_positive", "probability that the site's factor is above 1", Monitor::kProbability), [blocks] {
          const CodonMutation mutation = blocks.mutation.process();
          const SiteStatistics sites(blocks.histories, *mutation.graph, blocks.branches.lengths(),
                                     blocks.branches.effects());
          return blocks.omegas.probability_above_one(
              sites.for_omega(blocks.profiles.table(mutation, sites.levels()), blocks.profiles.site_column()));
        });
  }
  declare_site_substitutions(declared, blocks.histories, blocks.mutation.process().graph->code());
}

void declare_site_substitutions(Declarations& declared, const Histories& histories, const GeneticCode& code) {
  declared.thinned(site_variable("synonymous", "synonymous substitutions that lead to the data"),
                   [&] { return count_substitutions(histories, code, true); });
  declared.thinned(site_variable("nonsynonymous", "non-synonymous substitutions that lead to the data"),
                   [&] { return count_substitutions(histories, code, false); });
}

}  // namespace codonbayes
