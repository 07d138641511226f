#include "dense_reference.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>

namespace codonbayes::dense {
namespace {

int nucleotide(int codon, int position) {
  return static_cast<int>(kNucleotideLetters.find(codon_letters(codon)[position]));
}

double unscaled_rate(const Parameters& parameters, int x, int y) {
  constexpr std::array<std::array<int, 4>, 4> kIndex{{{-1, 0, 1, 2}, {0, -1, 3, 4}, {1, 3, -1, 5}, {2, 4, 5, -1}}};
  return x == y ? 0 : parameters.exchangeabilities[kIndex[x][y]] * parameters.frequencies[y];
}

double scaled_fitness(const Parameters& parameters, int codon) {
  return parameters.population_size * parameters.log_profile[parameters.code.amino_acid(codon)];
}

}  // namespace

double mutation_rate(const Parameters& parameters, int from, int to) {
  if (parameters.code.is_stop(from) || parameters.code.is_stop(to)) return 0;
  int differences = 0;
  double rate = 0;
  for (int position = 0; position < 3; ++position) {
    if (nucleotide(from, position) == nucleotide(to, position)) continue;
    ++differences;
    rate = unscaled_rate(parameters, nucleotide(from, position), nucleotide(to, position));
  }
  if (differences != 1) return 0;
  double mean = 0;
  for (int x = 0; x < 4; ++x) {
    for (int y = 0; y < 4; ++y) mean += parameters.frequencies[x] * unscaled_rate(parameters, x, y);
  }
  return rate / mean;
}

Matrix generator(const Parameters& parameters) {
  Matrix rates{};
  for (int from = 0; from < kCodons; ++from) {
    for (int to = 0; to < kCodons; ++to) {
      const double mutation = mutation_rate(parameters, from, to);
      if (mutation == 0) continue;
      const double s = scaled_fitness(parameters, to) - scaled_fitness(parameters, from);
      rates[from][to] = s == 0 ? mutation : mutation * s / -std::expm1(-s);
      if (parameters.code.amino_acid(from) != parameters.code.amino_acid(to)) rates[from][to] *= parameters.omega;
      rates[from][from] -= rates[from][to];
    }
  }
  return rates;
}

Vector equilibrium(const Parameters& parameters) {
  Vector probabilities{};
  for (int codon = 0; codon < kCodons; ++codon) {
    if (parameters.code.is_stop(codon)) continue;
    probabilities[codon] = std::exp(scaled_fitness(parameters, codon));
    for (int position = 0; position < 3; ++position)
      probabilities[codon] *= parameters.frequencies[nucleotide(codon, position)];
  }
  const double total = std::accumulate(probabilities.begin(), probabilities.end(), 0.0);
  for (double& probability : probabilities) probability /= total;
  return probabilities;
}

double omega0(const Parameters& parameters) {
  const Matrix rates = generator(parameters);
  const Vector probabilities = equilibrium(parameters);
  double substitutions = 0;
  double mutations = 0;
  for (int from = 0; from < kCodons; ++from) {
    for (int to = 0; to < kCodons; ++to) {
      if (parameters.code.amino_acid(from) == parameters.code.amino_acid(to)) continue;
      substitutions += probabilities[from] * rates[from][to];
      mutations += probabilities[from] * mutation_rate(parameters, from, to);
    }
  }
  return substitutions / mutations;
}

// Scaling and squaring, on a matrix shifted to be non-negative so that nothing cancels.
Matrix exponential(const Matrix& matrix, double length) {
  Eigen::MatrixXd step(kCodons, kCodons);
  for (int row = 0; row < kCodons; ++row) {
    for (int column = 0; column < kCodons; ++column) step(row, column) = length * matrix[row][column];
  }
  int squarings = 0;
  for (; step.cwiseAbs().maxCoeff() > 0.25; ++squarings) step /= 2;
  constexpr double kShift = 0.25;
  step.diagonal().array() += kShift;

  Eigen::MatrixXd sum = Eigen::MatrixXd::Identity(kCodons, kCodons);
  for (int order = 20; order > 0; --order) {
    sum = step * sum / order;
    sum.diagonal().array() += 1;
  }
  sum *= std::exp(-kShift);
  for (; squarings > 0; --squarings) sum = sum * sum;

  Matrix result;
  for (int row = 0; row < kCodons; ++row) {
    for (int column = 0; column < kCodons; ++column) result[row][column] = sum(row, column);
  }
  return result;
}

double site_log_likelihood(const Tree& tree, const Alignment& alignment, const GeneticCode& code, std::size_t site,
                           const Vector& root, const std::vector<Matrix>& transitions) {
  // Partial likelihoods are kept as logarithms, which have no trouble with range.
  const auto log_dot = [](const Vector& weights, const Vector& logs) {
    const double largest = *std::ranges::max_element(logs);
    double sum = 0;
    for (int codon = 0; codon < kCodons; ++codon) sum += weights[codon] * std::exp(logs[codon] - largest);
    return largest + std::log(sum);
  };
  std::vector<Vector> below(tree.size(), Vector{});
  for (int node = tree.size() - 1; node > 0; --node) {
    if (tree.is_tip(node)) {
      const CodonSet codons = alignment.codons(alignment.at(tree.nodes[node].taxon, site), code);
      for (int codon = 0; codon < kCodons; ++codon)
        below[node][codon] = std::log(static_cast<double>(codons >> codon & 1));
    }
    for (int codon = 0; codon < kCodons; ++codon) {
      below[tree.nodes[node].parent][codon] += log_dot(transitions[node][codon], below[node]);
    }
  }
  return log_dot(root, below[0]);
}

}  // namespace codonbayes::dense
