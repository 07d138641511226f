#pragma once

#include <memory>
#include <vector>

#include "codonbayes/blocks/omega_model.hpp"
#include "codonbayes/blocks/tree_model.hpp"
#include "codonbayes/phylo/omega_likelihood.hpp"

namespace codonbayes {

/// A model of omega with its data. Lengths are in substitutions per codon.
struct OmegaAnalysis {
  /// Throws InputError for fixed values that the model does not have.
  OmegaAnalysis(Dataset dataset, RateModel rate_model, OmegaModel omega_model, Arrays fixed_values);

  [[nodiscard]] OmegaProcess process(const Estimates& estimates) const;

  Dataset data;
  RateModel rates;
  OmegaModel omega;
  Arrays fixed;
};

/// The rates of some sites, given the values that are fixed for them.
using RateDeclaration = std::function<RateModel(const Dataset&, const Arrays& fixed)>;

/// Throws InputError for settings and fixed values that do not suit the data.
[[nodiscard]] std::unique_ptr<TreeModel> make_omega_objective(const Dataset& data, const Settings& settings,
                                                              const Arrays& fixed, RateDeclaration rates,
                                                              const OmegaModel& omega);

}  // namespace codonbayes
