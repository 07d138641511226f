// The models of nucleotides and of amino acids.
#include <algorithm>
#include <functional>

#include "codonbayes/core/error.hpp"
#include "codonbayes/objectives/sequence_objective.hpp"
#include "dating.hpp"
#include "tree_model.hpp"

namespace codonbayes {
namespace {

Model define_sequence_model(const SubstitutionModel& example,
                            std::function<SubstitutionModel(const Dataset&)> declare) {
  Model model{.name = example.name,
              .description = example.description,
              .options = sequence_model_options(),
              .uses_root = true,
              .alphabet = example.alphabet};
  const auto bind = [declare = std::move(declare)](const Analysis& analysis) {
    return SequenceModel(declare(analysis.data), analysis.settings);
  };
  add_tree_model(model, [bind](const Analysis& analysis) {
    return make_sequence_objective(analysis.data, analysis.settings, analysis.fixed, bind(analysis));
  });
  add_dating(model, bind);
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

/// `fit` puts its candidates in its place. Its own objective, which checks the settings, is that of the largest.
Model auto_model() {
  Model model{.name = "auto",
              .description = "nucleotides or amino acids: the usual models, ranked by AIC, AICc and BIC",
              .options = layout_options(),
              .tables = {"partitions", "matrix"},
              .uses_root = true,
              .alphabet = std::nullopt};
  model.options.push_back(sequence_model_options().front());
  model.make_objective = [](const Analysis& analysis) -> std::unique_ptr<Objective> {
    const char* const name = analysis.data.alignment.alphabet == Alphabet::kAminoAcid ? "lg" : "gtr";
    const SequenceModel largest(*std::ranges::find(substitution_models(), name, &SubstitutionModel::name),
                                {{"gamma", 2L}, {"invariant", true}, {"state-frequencies", std::string("observed")}});
    return make_sequence_objective(analysis.data, analysis.settings, analysis.fixed, largest);
  };
  const auto refuse = [] {
    return InputError({"--model"}, "auto is a choice among models, which only fit makes",
                      "name one, such as gtr or lg");
  };
  model.log_likelihood = [refuse](const Analysis& /*analysis*/) -> double { throw refuse(); };
  model.simulate = [refuse](const Analysis& /*analysis*/, std::uint64_t /*seed*/) -> Simulation { throw refuse(); };
  return model;
}

}  // namespace

std::vector<Model> sequence_models() {
  std::vector<Model> all;
  for (const SubstitutionModel& one : substitution_models())
    all.push_back(define_sequence_model(one, [&one](const Dataset& /*data*/) { return one; }));
  all.push_back(given_matrix_model());
  all.push_back(auto_model());
  return all;
}

}  // namespace codonbayes
