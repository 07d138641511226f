#pragma once

#include <functional>

#include "codonbayes/numeric/float_matrix.hpp"
#include "codonbayes/numeric/random.hpp"
#include "profile_base.hpp"

namespace codonbayes {

/// Metropolis moves on the base's concentration, in which every profile keeps about its quantiles under the base, and
/// so gets sharper or flatter with it. `log_likelihood` is given the profiles; none of them need be normalised.
/// `deviation` is about that of the concentration's logarithm.
void move_sharpness(const std::function<double(const FloatMatrix&)>& log_likelihood, double deviation, Stream& stream,
                    ProfileBase& base, FloatMatrix& log_fitness);

}  // namespace codonbayes
