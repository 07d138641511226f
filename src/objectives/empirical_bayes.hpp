#pragma once

#include <span>
#include <vector>

#include "codonbayes/parameters/omega_model.hpp"
#include "codonbayes/phylo/omega_likelihood.hpp"

namespace codonbayes {

/// One partition at its fitted values. Columns of sites have one partition after another.
struct FittedCodons {
  const Dataset& data;
  const OmegaLikelihood& likelihood;
  OmegaProcess process;
};

/// For each site, the probability of omega > 1 and the mean omega, on the first class of marked branches if there is
/// one. Naive empirical Bayes takes the fitted classes as they are; Bayes empirical Bayes (Yang, Wong and Nielsen 2005)
/// averages over the model's grid, if it has one. The expected substitutions, at the fitted values, come last.
/// Partitions that are `pooled` share the parameters of omega, and so one posterior on the grid.
[[nodiscard]] std::vector<SiteColumn> empirical_bayes(std::span<const FittedCodons> parts, const OmegaModel& model,
                                                      bool pooled);

/// Appends the value to the column of that name, which is added if it is new.
void extend_column(const std::string& name, double value, std::vector<SiteColumn>& columns);

/// Extends `synonymous` and `nonsynonymous`, from a value for each pattern.
void add_substitutions(std::span<const ExpectedSubstitutions> expected, const SitePatterns& patterns,
                       std::vector<SiteColumn>& columns);

}  // namespace codonbayes
