#pragma once

#include <span>

#include "codonbayes/summary/predictions.hpp"

namespace codonbayes {

struct Candidate {
  const Posterior* posterior;
  const Predictor* predictor;
};

/// Ranks the candidates by how well each predicts a site from the others. Throws InputError unless all have the same
/// alignment and genetic code, and enough states. It finds spare threads through `parallel_for`.
[[nodiscard]] Summary cross_validate(std::span<const Candidate> candidates, std::size_t states,
                                     const Reference& reference = {});

/// That of its results, whatever the order of the candidates.
[[nodiscard]] std::string cross_validation_fingerprint(std::span<const Candidate> candidates);

}  // namespace codonbayes
