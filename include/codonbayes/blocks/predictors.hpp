#pragma once

#include <memory>

#include "codonbayes/blocks/branches.hpp"
#include "codonbayes/core/predictor.hpp"
#include "codonbayes/parameters/omega_analysis.hpp"

// These read what the blocks have declared back from a run, by its names.

namespace codonbayes {

/// For a model of `SiteProfiles` and `SiteOmegas` on these branches.
[[nodiscard]] std::unique_ptr<Predictor> make_codon_predictor(const Dataset& data, const Settings& settings,
                                                              const Branches& branches);

/// `settings` are those of `OmegaPriorChoices`.
[[nodiscard]] std::unique_ptr<Predictor> make_omega_predictor(OmegaAnalysis analysis, const Settings& settings);

}  // namespace codonbayes
