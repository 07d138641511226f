#pragma once

#include <functional>
#include <memory>

#include "codonbayes/models/model.hpp"
#include "codonbayes/objectives/tree_model.hpp"
#include "codonbayes/parameters/layout_options.hpp"

namespace codonbayes {

using TreeModelMaker = std::function<std::unique_ptr<TreeModel>(const Analysis&)>;

/// Gives the model `fit`, `likelihood` and `simulate`, with partitions and clocks.
inline void add_tree_model(Model& model, const TreeModelMaker& make) {
  for (const Option& option : layout_options()) model.options.push_back(option);
  model.tables.emplace_back("partitions");
  model.make_objective = make;
  model.log_likelihood = [make](const Analysis& analysis) { return make(analysis)->log_likelihood_as_given(); };
  model.simulate = [make](const Analysis& analysis, std::uint64_t seed) {
    Simulation simulation{analysis.data, {}, {}};
    simulation.truth = make(analysis)->simulate(seed, simulation.data.alignment, simulation.tree);
    return simulation;
  };
}

}  // namespace codonbayes
