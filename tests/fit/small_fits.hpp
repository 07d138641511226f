#pragma once

#include <algorithm>

#include "codonbayes/fit/fit.hpp"
#include "codonbayes/models/model.hpp"
#include "support/examples.hpp"

namespace codonbayes {

inline const Model& model_named(const std::string& name) { return *std::ranges::find(models(), name, &Model::name); }

/// Rooted, with a polytomy, two marked branches, gaps, an ambiguity and a repeated column.
inline Dataset small_gene() {
  Tree tree = tree_from_parents({0, 1, 1, 1, 0, 5, 5}, {0.1, 0.3, 0.002, 1.5, 0.2, 0.4, 0.05});
  tree.nodes[2].mark = tree.nodes[6].mark = 1;
  const Alignment alignment = alignment_from_columns(
      tree, {"AAA AAG AGA AAA AAA", "CTG TTA CTC --- ATG", "GGT GGC GGA/GGG GAT CAT", "--- --- --- --- ---",
             "TGG TGG TGG TGG TGG", "AAA AAG AGA AAA AAA", "TCA AGC TCA CCA CCT", "AAA AAG AGA GAC GAC"});
  return {GeneticCode(), alignment, tree};
}

inline Analysis analysis_of(const std::string& model, const Dataset& data, Settings settings = {}, Arrays fixed = {}) {
  settings.merge(model_named(model).default_settings());
  return {data, settings, std::move(fixed)};
}

inline std::unique_ptr<Objective> objective_of(const std::string& model, const Dataset& data,
                                               const Settings& settings = {}) {
  return model_named(model).make_objective(analysis_of(model, data, settings));
}

inline Fit fit_of(const std::string& model, const Dataset& data, std::span<const Fit> earlier = {}) {
  const auto objective = objective_of(model, data);
  return describe_fit(model, *objective, maximise(*objective, earlier));
}

}  // namespace codonbayes
