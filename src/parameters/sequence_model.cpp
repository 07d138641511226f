#include "codonbayes/parameters/sequence_model.hpp"

#include "codonbayes/data/alphabet.hpp"
#include "codonbayes/parameters/layout_options.hpp"

namespace codonbayes {

std::vector<Option> sequence_model_options() {
  return {{"gamma", 1L, "classes of gamma-distributed rates across sites; 1 is a single rate", 1, 100},
          {"invariant", false, "add a class of sites that never change"},
          {"state-frequencies", std::string("default"),
           "of nucleotides or amino acids: the model's own (default), observed, equal or estimated"}};
}

SequenceModel::SequenceModel(SubstitutionModel substitution, const Settings& settings)
    : rates(std::move(substitution)),
      gamma_classes(static_cast<int>(std::get<long>(settings.at("gamma")))),
      invariant(std::get<bool>(settings.at("invariant"))) {
  const std::string kind = chosen_word(settings, "state-frequencies", {"default", "observed", "equal", "estimated"});
  if (kind != "default") rates.frequencies.clear();
  if (kind == "equal") rates.frequencies.assign(state_count(rates.alphabet), 1.0 / state_count(rates.alphabet));
  if (kind == "estimated") frequencies = Frequencies::kEstimated;
  if (!rates.frequencies.empty()) frequencies = Frequencies::kFixed;
}

}  // namespace codonbayes
