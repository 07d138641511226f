#include "codonbayes/numeric/symmetric_eigen.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <stdexcept>

namespace codonbayes {

SymmetricEigen symmetric_eigen(const DoubleMatrix& matrix) {
  const int size = matrix.rows();
  Eigen::MatrixXd copy(size, size);
  for (int row = 0; row < size; ++row) {
    for (int column = 0; column < size; ++column) copy(row, column) = matrix[row][column];
  }
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(copy);
  if (solver.info() != Eigen::Success) throw std::runtime_error("an eigendecomposition did not converge");

  SymmetricEigen result{{solver.eigenvalues().begin(), solver.eigenvalues().end()}, {size, size}};
  for (int row = 0; row < size; ++row) std::copy_n(solver.eigenvectors().col(row).data(), size, result.vectors[row]);
  return result;
}

}  // namespace codonbayes
