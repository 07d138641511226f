#pragma once

#include "codonbayes/models/model.hpp"
#include "flags.hpp"

namespace codonbayes::bayescode {

struct Translation {
  const Model* model;
  Analysis analysis;
};

/// Reads the inputs of a sampling program's call, and states its model in the engine's terms, under BayesCode's priors.
/// Throws InputError.
[[nodiscard]] Translation translate(const Call& call, Notices& notices);

}  // namespace codonbayes::bayescode
