#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "codonbayes/blocks/outputs.hpp"
#include "codonbayes/models/model.hpp"

namespace codonbayes {

/// A block as a model lists it: its options, and how to make it for an analysis.
template <typename Block>
struct Part {
  std::vector<Option> options;
  std::function<std::unique_ptr<Block>(Declarations&, const Analysis&)> make;
  /// Adds to the inputs what a simulation should produce besides them.
  std::function<void(Analysis&)> before_simulation = [](Analysis&) {};
};

[[nodiscard]] Part<Branches> free_lengths();
[[nodiscard]] Part<Branches> dated_branches(Effect effect);

/// Measured, or from a Dirichlet process.
[[nodiscard]] Part<SiteProfiles> site_profiles();
[[nodiscard]] Part<SiteProfiles> flat_profiles();

[[nodiscard]] Part<SiteOmegas> no_omega();
[[nodiscard]] Part<SiteOmegas> site_omegas(std::vector<Option> options,
                                           std::unique_ptr<SiteOmegas> (*make)(Declarations&, const Settings&,
                                                                               std::size_t));

}  // namespace codonbayes
