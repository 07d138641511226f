// The models of nucleotides and of amino acids.
#include <functional>

#include "codonbayes/blocks/layout_options.hpp"
#include "codonbayes/blocks/sequence_model.hpp"
#include "codonbayes/core/error.hpp"
#include "codonbayes/models/model.hpp"

namespace codonbayes {
namespace {

Model define_sequence_model(const SubstitutionModel& example,
                            std::function<SubstitutionModel(const Dataset&)> declare) {
  Model model{.name = example.name,
              .description = example.description,
              .options = sequence_model_options(),
              .tables = {"partitions"},
              .uses_root = true,
              .alphabet = example.alphabet};
  for (const Option& option : layout_options()) model.options.push_back(option);
  [[maybe_unused]] const auto bind = [declare = std::move(declare)](const Analysis& analysis) {
    return SequenceModel(declare(analysis.data), analysis.settings);
  };
  return model;
}

Model given_matrix_model() {
  const SubstitutionModel example{"aa-matrix", "amino acids, by the matrix of --matrix", Alphabet::kAminoAcid, {}, {}};
  Model model = define_sequence_model(example, [example](const Dataset& data) {
    if (!data.matrix) throw InputError({"--matrix"}, "aa-matrix has no matrix", "add --matrix FILE.dat");
    return matrix_model(example.name, example.description, *data.matrix);
  });
  model.tables.emplace_back("matrix");
  return model;
}

}  // namespace

std::vector<Model> sequence_models() {
  std::vector<Model> all;
  for (const SubstitutionModel& one : substitution_models())
    all.push_back(define_sequence_model(one, [&one](const Dataset& /*data*/) { return one; }));
  all.push_back(given_matrix_model());
  return all;
}

}  // namespace codonbayes
