#pragma once

#include <span>
#include <string>

#include "codonbayes/summary/predictions.hpp"

namespace codonbayes {

/// What every prediction is made from.
struct Predicting {
  const Dataset& data;
  const Predictor& predictor;
  std::span<const StoredState> states;
  const PredictionOptions& options;

  [[nodiscard]] const Schema& schema() const { return *states.front().schema; }
};

/// `selection.tsv`, `dfe.tsv` and `dfe_shares.tsv`, as far as the model has fitnesses.
[[nodiscard]] Files fitness_tables(const Predicting& from);

/// The ancestors and the expected substitutions, as far as they are asked for.
[[nodiscard]] Files reconstruction_tables(const Predicting& from);

/// `checks.tsv`, `check_replicates.tsv`, `site_checks.tsv` and `taxon_checks.tsv`. Adds a line to `findings` for each
/// check that fails.
[[nodiscard]] Files check_tables(const Predicting& from, std::string& findings);

}  // namespace codonbayes
