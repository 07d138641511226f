#pragma once

#include <string>
#include <vector>

#include "codonbayes/blocks/omega_model.hpp"
#include "codonbayes/blocks/sequence_model.hpp"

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

  /// Turns the values of a special case into this model's.
  void embed(const SubstitutionModel& null, NamedValues& values) const;

 private:
  SequenceModel model_;
  std::vector<double> frequencies_;
};

/// The models of the catalogue that this one holds at some values.
[[nodiscard]] std::vector<const SubstitutionModel*> special_cases(const SubstitutionModel& model);

/// Replaces `nucleotide_frequencies`, `amino_acid_frequencies` and `exchangeabilities` by the scalars that they give.
void expand_arrays(const SubstitutionModel& model, Arrays& fixed);

}  // namespace codonbayes
