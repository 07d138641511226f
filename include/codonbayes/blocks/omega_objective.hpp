#pragma once

#include <memory>
#include <vector>

#include "codonbayes/blocks/omega_model.hpp"
#include "codonbayes/phylo/omega_likelihood.hpp"

namespace codonbayes {

/// A model of omega with its data. Lengths are in substitutions per codon.
struct OmegaAnalysis {
  /// Throws InputError for fixed values that the model does not have.
  OmegaAnalysis(Dataset dataset, RateModel rate_model, OmegaModel omega_model, Arrays fixed_values);

  /// The fixed values and the tree's lengths. Throws InputError for any that is lacking.
  [[nodiscard]] Estimates given_values() const;
  [[nodiscard]] OmegaProcess process(const Estimates& estimates) const;

  Dataset data;
  RateModel rates;
  OmegaModel omega;
  Arrays fixed;
};

/// Its free parameters are the branch lengths and all that is not fixed.
[[nodiscard]] std::unique_ptr<Objective> make_omega_objective(OmegaAnalysis analysis);

}  // namespace codonbayes
