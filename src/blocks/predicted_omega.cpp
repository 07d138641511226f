#include "codonbayes/blocks/predicted_omega.hpp"

#include <numeric>

namespace codonbayes {
namespace {

std::vector<double> omega0_by_column(const CodonMutation& mutation, const SiteProfiles& profiles, Strength strength) {
  return profiles.by_column([&](const AminoAcidVector& profile) {
    return predicted_omega(mutation, {profile, strength});
  });
}

}  // namespace

void declare_omega0(Declarations& declared, const NucleotideMutation& mutation, const SiteProfiles& profiles,
                    const Branches& branches) {
  const auto by_column = [&] {
    const auto lengths = branches.lengths();
    const BranchEffects& effects = branches.effects();
    const double mean_log_value = std::inner_product(lengths.begin(), lengths.end(), effects.log_values.begin(), 0.0) /
                                  std::accumulate(lengths.begin(), lengths.end(), 0.0);
    return omega0_by_column(mutation.process(), profiles, strength_of(effects.effect, mean_log_value));
  };
  declared.derived_scalar({"omega0", "dN/dS that the profiles predict, mean over sites", "", {}, Monitor::kHeadline},
                          [&profiles, by_column] { return profiles.mean_over_sites(by_column()); });
  profiles.declare_by_column(declared, "omega0", "dN/dS that the profile predicts", by_column);
}

void declare_branch_omega0(Declarations& declared, const NucleotideMutation& mutation, const SiteProfiles& profiles,
                           const Branches& branches) {
  const auto by_branch = [&] {
    const BranchEffects& effects = branches.effects();
    const BranchLevels levels = effects.levels();
    const CodonMutation process = mutation.process();
    std::vector<double> omegas(effects.log_values.size() - 1);
    for (int level = 0; level < levels.count(); ++level) {
      const Strength strength = strength_of(effects.effect, levels.log_values[level]);
      const double omega = profiles.mean_over_sites(omega0_by_column(process, profiles, strength));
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

}  // namespace codonbayes
