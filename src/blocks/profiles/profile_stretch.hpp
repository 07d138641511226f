#pragma once

#include "codonbayes/numeric/float_matrix.hpp"
#include "codonbayes/numeric/random.hpp"
#include "codonbayes/process/fitness_tables.hpp"
#include "profile_base.hpp"

namespace codonbayes {

/// The log fitnesses of amino acids that no history visits are little more than draws from the base, yet they pin its
/// concentration. This Metropolis move scales them, away from the visited ones, together with it.
void stretch_unvisited(const FloatMatrix& totals, const CodonMutation& mutation, const StrengthLevels& levels,
                       Stream& stream, ProfileBase& base, FloatMatrix& log_fitness);

}  // namespace codonbayes
