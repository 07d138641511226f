#pragma once

#include <vector>

#include "codonbayes/blocks/omega_model.hpp"
#include "codonbayes/phylo/omega_likelihood.hpp"

namespace codonbayes {

/// For each site, the probability of omega > 1 and the mean omega, on the first class of marked branches if there is
/// one. Naive empirical Bayes takes the fitted classes as they are; Bayes empirical Bayes (Yang, Wong and Nielsen 2005)
/// averages over the model's grid, if it has one.
[[nodiscard]] std::vector<SiteColumn> empirical_bayes(const OmegaLikelihood& likelihood, const OmegaProcess& fitted,
                                                      const OmegaModel& model);

}  // namespace codonbayes
