#pragma once

#include "codonbayes/numeric/float_matrix.hpp"
#include "codonbayes/numeric/random.hpp"
#include "codonbayes/process/fitness_tables.hpp"
#include "profile_base.hpp"

namespace codonbayes {

/// Shifts each column so that its exponentials sum to 1.
void normalise_profiles(FloatMatrix& log_fitness);

/// One Metropolis move for each amino acid of each profile, given the summed statistics of its sites. The
/// profiles are normalised before and after, and the population size at the root is 1.
void move_profiles(const FloatMatrix& totals, const CodonMutation& mutation, const StrengthLevels& levels,
                   const ProfileBase& base, const StreamFamily& streams, FloatMatrix& log_fitness);

}  // namespace codonbayes
