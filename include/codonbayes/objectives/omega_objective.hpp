#pragma once

#include <memory>
#include <vector>

#include "codonbayes/objectives/tree_model.hpp"
#include "codonbayes/parameters/omega_analysis.hpp"

namespace codonbayes {

/// The rates of some sites, given the values that are fixed for them.
using RateDeclaration = std::function<RateModel(const Dataset&, const Arrays& fixed)>;

/// Throws InputError for settings and fixed values that do not suit the data.
[[nodiscard]] std::unique_ptr<TreeModel> make_omega_objective(const Dataset& data, const Settings& settings,
                                                              const Arrays& fixed, RateDeclaration rates,
                                                              const OmegaModel& omega);

}  // namespace codonbayes
