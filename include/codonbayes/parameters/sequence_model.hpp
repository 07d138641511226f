#pragma once

#include <string>
#include <vector>

#include "codonbayes/core/option.hpp"
#include "codonbayes/process/substitution_models.hpp"

namespace codonbayes {

/// `--gamma`, `--invariant` and `--state-frequencies`.
[[nodiscard]] std::vector<Option> sequence_model_options();

/// A model of nucleotides or amino acids, with what the options add to it.
struct SequenceModel {
  enum class Frequencies { kFixed, kObserved, kEstimated };

  /// Throws InputError for settings that make no sense.
  SequenceModel(SubstitutionModel substitution, const Settings& settings);

  SubstitutionModel rates;  ///< It has frequencies if they are fixed.
  Frequencies frequencies = Frequencies::kObserved;
  int gamma_classes;  ///< 1 without gamma rates.
  bool invariant;
};

}  // namespace codonbayes
