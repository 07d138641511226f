#pragma once

#include "codonbayes/parameters/omega_model.hpp"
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

}  // namespace codonbayes
