#pragma once

#include "codonbayes/numeric/float_matrix.hpp"

namespace codonbayes {

/// The log density of a site in a class is the product of the class's row of `coefficients` with the site's column of
/// `totals`, plus the last value of that row. Sets `odds` to the densities relative to each site's highest, and
/// returns the sum over the sites of the logarithms of their sums.
double weigh_classes(const DoubleMatrix& coefficients, const DoubleMatrix& totals, DoubleMatrix& odds);

}  // namespace codonbayes
