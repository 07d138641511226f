#pragma once

#include <functional>
#include <span>
#include <vector>

#include "codonbayes/numeric/random.hpp"

namespace codonbayes {

using LogDensityOfVector = std::function<double(std::span<const double>)>;

/// What `overrelax_gamma` does, for a few variables whose density is nearly normal: a Metropolis move to the far side
/// of the mode. Newton's method looks for the mode from `guess`, which must not depend on `values`. Returns false, with
/// nothing moved, if it finds none.
bool overrelax_about_mode(const LogDensityOfVector& log_density, std::vector<double> guess, std::span<double> values,
                          Stream& stream);

/// Replaces a positive-definite matrix by its lower Cholesky factor, column by column. The rest is left as it was.
void factor_cholesky(std::span<double> matrix, int size);

}  // namespace codonbayes
