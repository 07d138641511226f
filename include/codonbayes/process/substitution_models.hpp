#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "codonbayes/data/dataset.hpp"
#include "codonbayes/numeric/float_matrix.hpp"

// Reversible models of nucleotides and of amino acids. The rate from state i to j is their exchangeability times the
// frequency of j. Exchangeabilities are the triangle below the diagonal, row by row: AC, AG, CG, AT, CT, GT.

namespace codonbayes {

/// A factor on some exchangeabilities, relative to the others.
struct RateParameter {
  std::string name;
  double typical;
};

struct SubstitutionModel {
  std::string name;
  std::string description;
  Alphabet alphabet;
  std::vector<RateParameter> parameters;
  /// From the values of `parameters`, and the frequencies.
  std::function<std::vector<double>(std::span<const double>, std::span<const double>)> exchangeabilities;
  /// Those that are part of the model. Empty if they come from the data.
  std::vector<double> frequencies = {};
  bool strand_symmetric = false;  ///< A is as frequent as T, and C as G.
};

/// All but the model of a user's matrix.
[[nodiscard]] const std::vector<SubstitutionModel>& substitution_models();
[[nodiscard]] SubstitutionModel matrix_model(std::string name, std::string description, const AminoAcidMatrix& matrix);

/// Raised to a floor of 1e-10, and scaled to sum to 1.
[[nodiscard]] std::vector<double> positive_frequencies(std::vector<double> weights);
/// All positive. An ambiguous letter is shared among its meanings in proportion to the estimates.
[[nodiscard]] std::vector<double> observed_frequencies(const Alignment& alignment, bool strand_symmetric = false);

/// The rate matrix, scaled to one substitution in a unit of time.
[[nodiscard]] DoubleMatrix unit_generator(std::span<const double> exchangeabilities,
                                          std::span<const double> frequencies);

/// The means of equally likely classes of a gamma distribution of mean 1 (Yang 1994).
[[nodiscard]] std::vector<double> gamma_rates(double shape, int classes);

}  // namespace codonbayes
