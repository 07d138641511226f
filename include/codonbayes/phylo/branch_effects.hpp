#pragma once

#include <span>
#include <vector>

#include "codonbayes/phylo/site_processes.hpp"
#include "codonbayes/phylo/site_trees.hpp"
#include "codonbayes/process/fitness_tables.hpp"
#include "codonbayes/process/selection.hpp"

namespace codonbayes {

/// What varies along the tree, besides the branch lengths.
enum class Effect { kPopulationSize, kOmega };

[[nodiscard]] Strength strength_of(Effect effect, double log_value);

/// A few values of an effect, from which any function of its rates can be interpolated on every branch.
struct BranchLevels {
  std::vector<double> log_values;
  std::vector<double> weights;  ///< For each node, one for each level.

  [[nodiscard]] int count() const { return static_cast<int>(log_values.size()); }
  [[nodiscard]] const double* weights_of(int node) const { return &weights[static_cast<std::size_t>(node) * count()]; }
};

struct BranchEffects {
  Effect effect = Effect::kPopulationSize;
  std::vector<double> log_values;  ///< By node. The root's decides its equilibrium.

  static constexpr double kTolerance = 1e-4;

  /// Exact if the branches have few distinct values; otherwise fixation factors are within about twice the tolerance.
  /// With `trees`, branches without data at any site get no weights.
  [[nodiscard]] BranchLevels levels(const SiteTrees* trees = nullptr, double tolerance = kTolerance) const;
  [[nodiscard]] StrengthLevels strengths(std::span<const double> level_log_values) const;

  /// The rates of sites with the profiles and omegas `of_site(site)`. Branches of one value share a table.
  [[nodiscard]] SiteProcesses processes(const CodonMutation& mutation, std::vector<int> site_group,
                                        std::function<Selection(int)> of_site, std::span<const double> lengths) const;

  bool operator==(const BranchEffects&) const = default;
};

}  // namespace codonbayes
