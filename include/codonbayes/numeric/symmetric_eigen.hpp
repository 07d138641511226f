#pragma once

#include <vector>

#include "codonbayes/numeric/float_matrix.hpp"

namespace codonbayes {

struct SymmetricEigen {
  std::vector<double> values;  ///< Ascending.
  DoubleMatrix vectors;        ///< Orthonormal, one in each row.
};

/// Reads the lower triangle only.
[[nodiscard]] SymmetricEigen symmetric_eigen(const DoubleMatrix& matrix);

}  // namespace codonbayes
