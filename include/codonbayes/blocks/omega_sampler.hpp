#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "codonbayes/core/sampler.hpp"
#include "codonbayes/parameters/omega_analysis.hpp"

namespace codonbayes {

/// Those that change this model's prior.
[[nodiscard]] std::vector<Option> omega_prior_options(const OmegaModel& model);

/// What a sampler of a model of omega needs besides its `OmegaAnalysis`.
struct OmegaPriorChoices {
  /// Takes from `fixed` the values that only the prior has.
  OmegaPriorChoices(Settings given, Arrays& fixed_values);

  Settings settings;  ///< With a value for every option of any model's prior.
  Arrays fixed;
};

[[nodiscard]] std::unique_ptr<Sampler> make_omega_sampler(OmegaAnalysis analysis, const OmegaPriorChoices& prior,
                                                          ChainKey key);

/// Fills in the alignment, gives the tree lengths if it has none, and returns a sampler that is at the true values.
/// What is not given is drawn from the prior.
[[nodiscard]] std::unique_ptr<Sampler> simulate_omega_model(OmegaAnalysis& analysis, const OmegaPriorChoices& prior,
                                                            std::uint64_t seed);

}  // namespace codonbayes
