#pragma once

#include "codonbayes/process/mutation.hpp"
#include "codonbayes/process/rate_table.hpp"

namespace codonbayes {

/// What a branch does to selection at every site.
struct Strength {
  double population_size = 1;  ///< Multiplies the log fitnesses.
  double omega = 1;            ///< Multiplies the non-synonymous rates.
};

/// Selection on the amino acids of one site. Only differences of `log_fitness` matter.
struct Selection {
  AminoAcidVector log_fitness;
  Strength strength = {};
};

/// Mutation times the fixation factor of Halpern and Bruno (1998).
void fill_rates(const CodonMutation& mutation, const Selection& selection, RateTable& table);

[[nodiscard]] CodonVector<double> equilibrium(const CodonMutation& mutation, const Selection& selection);

/// omega0: the non-synonymous substitution rate at equilibrium, over what it would be if every mutation were neutral.
[[nodiscard]] double predicted_omega(const CodonMutation& mutation, const Selection& selection);

}  // namespace codonbayes
