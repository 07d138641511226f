#pragma once

#include <cstddef>
#include <vector>

#include "codonbayes/core/predictor.hpp"
#include "codonbayes/data/dataset.hpp"
#include "codonbayes/summary/summary.hpp"

namespace codonbayes {

inline constexpr std::size_t kDefaultStates = 200;

struct PredictionOptions {
  std::size_t states = kDefaultStates;  ///< About how many of the thinned states to use.
  bool all_changes = false;             ///< Selection coefficients from every amino acid, not just each site's own.
  bool ancestors = false;
  bool substitutions = false;
  std::size_t replicates = 0;  ///< How many alignments to write.
  Reference reference = {};
};

/// As many from each chain, evenly spaced, one chain after another: at least `count` in all, if there are so many.
[[nodiscard]] std::vector<StoredState> chosen_states(const Posterior& posterior, std::size_t count);

/// A new alignment with the gaps of the observed one, and unknown wherever that is ambiguous or unknown.
[[nodiscard]] Alignment replicate_alignment(const Predictor& predictor, const StoredState& state,
                                            const Alignment& observed);

/// Adds the files of the predictions and the predictive checks, and what the checks find. It finds spare threads
/// through `parallel_for`.
void add_predictions(const Posterior& posterior, const Dataset& data, const Predictor& predictor,
                     const PredictionOptions& options, Summary& summary);

}  // namespace codonbayes
