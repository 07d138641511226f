#pragma once

#include <string>
#include <vector>

#include "codonbayes/parameters/omega_model.hpp"
#include "codonbayes/parameters/sequence_model.hpp"
#include "codonbayes/phylo/mixture_likelihood.hpp"

namespace codonbayes {

/// The classes of sites. The invariant one is the last, and the mean rate is 1.
struct Speeds {
  std::vector<double> weights;
  std::vector<double> rates;
};

/// A model of nucleotides or amino acids in terms of named parameters, as a fit needs it.
class SequenceParameters {
 public:
  /// Frequencies are counted in the alignment. If any is fixed, the others are estimated.
  SequenceParameters(SequenceModel model, const Alignment& alignment, const Arrays& fixed);

  [[nodiscard]] const SequenceModel& model() const { return model_; }
  [[nodiscard]] ParameterList of_exchange() const;
  [[nodiscard]] ParameterList of_frequencies() const;
  [[nodiscard]] ParameterList of_speeds() const;
  /// How many parameters are counted from the data.
  [[nodiscard]] int counted() const;
  /// Those of the model, or else the observed ones.
  [[nodiscard]] std::vector<NamedValue> named_frequencies() const;

  [[nodiscard]] std::vector<double> frequencies(const NamedValues& values) const;
  [[nodiscard]] DoubleMatrix generator(const NamedValues& values) const;
  [[nodiscard]] Speeds speeds(const NamedValues& values) const;
  [[nodiscard]] DenseMixture mixture(const NamedValues& values, std::vector<double> lengths) const;

  /// Turns the values of a special case into this model's.
  void embed(const SubstitutionModel& null, NamedValues& values) const;

 private:
  SequenceModel model_;
  std::vector<double> frequencies_;
};

/// Two functions whose changes near some values are, to first order, those of the log-likelihood.
class SequenceSlopes {
 public:
  /// `by` is the gradient at the mixture of these values.
  SequenceSlopes(const SequenceParameters& model, const NamedValues& values, const DenseGradient& by);

  [[nodiscard]] double of_matrix(const NamedValues& values) const;
  [[nodiscard]] double of_speeds(const NamedValues& values) const;

 private:
  const SequenceParameters& model_;
  DoubleMatrix by_unit_;
  std::vector<double> by_rate_;
  std::vector<double> by_frequency_;
  std::vector<double> by_weight_;
};

/// The models of the catalogue that this one holds at some values.
[[nodiscard]] std::vector<const SubstitutionModel*> special_cases(const SubstitutionModel& model);

/// Replaces `nucleotide_frequencies`, `amino_acid_frequencies` and `exchangeabilities` by the scalars that they give.
void expand_arrays(const SubstitutionModel& model, Arrays& fixed);

}  // namespace codonbayes
