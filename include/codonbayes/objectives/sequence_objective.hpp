#pragma once

#include <memory>

#include "codonbayes/objectives/tree_model.hpp"
#include "codonbayes/parameters/sequence_model.hpp"

namespace codonbayes {

/// Lengths are in substitutions per site. Throws InputError for settings and fixed values that do not suit the data.
[[nodiscard]] std::unique_ptr<TreeModel> make_sequence_objective(const Dataset& data, const Settings& settings,
                                                                 const Arrays& fixed, const SequenceModel& model);

}  // namespace codonbayes
