#pragma once

#include <span>
#include <vector>

#include "codonbayes/blocks/omega_model.hpp"
#include "codonbayes/phylo/omega_likelihood.hpp"

namespace codonbayes {

/// For each site, the probability of omega > 1 and the mean omega, on the first class of marked branches if there is
/// one. Naive empirical Bayes takes the fitted classes as they are; Bayes empirical Bayes (Yang, Wong and Nielsen 2005)
/// averages over the model's grid, if it has one. The expected substitutions, at the fitted values, come last.
[[nodiscard]] std::vector<SiteColumn> empirical_bayes(const OmegaLikelihood& likelihood, const OmegaProcess& fitted,
                                                      const OmegaModel& model);

/// Adds `synonymous` and `nonsynonymous`, from a value for each pattern.
void add_substitutions(std::span<const ExpectedSubstitutions> expected, const SitePatterns& patterns,
                       std::vector<SiteColumn>& columns);

}  // namespace codonbayes
