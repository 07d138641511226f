#pragma once

// The slow and obvious form of the model: dense matrices in double precision, written from the definitions alone.

#include <array>
#include <cstddef>
#include <vector>

#include "codonbayes/data/alignment.hpp"
#include "codonbayes/data/tree.hpp"

namespace codonbayes::dense {

using Vector = std::array<double, kCodons>;
using Matrix = std::array<Vector, kCodons>;

struct Parameters {
  GeneticCode code;
  std::array<double, 4> frequencies;
  std::array<double, 6> exchangeabilities;
  std::array<double, kAminoAcids> log_profile;
  double population_size = 1;
  double omega = 1;
};

/// Zero unless the codons are sense codons that differ at one position.
double mutation_rate(const Parameters& parameters, int from, int to);
Matrix generator(const Parameters& parameters);
Vector equilibrium(const Parameters& parameters);
double omega0(const Parameters& parameters);

/// exp(length * matrix) for a matrix that is non-negative off its diagonal, accurate in every entry however small.
Matrix exponential(const Matrix& matrix, double length);

/// `transitions` has a matrix for the branch above each node.
double site_log_likelihood(const Tree& tree, const Alignment& alignment, const GeneticCode& code, std::size_t site,
                           const Vector& root, const std::vector<Matrix>& transitions);

}  // namespace codonbayes::dense
