#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "codonbayes/core/objective.hpp"
#include "codonbayes/core/option.hpp"
#include "codonbayes/core/sampler.hpp"
#include "codonbayes/data/dataset.hpp"

namespace codonbayes {

class Predictor;

/// All that decides a posterior.
struct Analysis {
  Dataset data;
  Settings settings;
  Arrays fixed = {};  ///< Parameters held at given values (`--set`), by their output names.
};

struct Simulation {
  Dataset data;                    ///< With the simulated alignment and traits, and the tree as it was given.
  Tree tree;                       ///< With the true branch lengths; for a dated model, the true durations.
  std::unique_ptr<Sampler> truth;  ///< Its draw and its state are the true values.
};

/// What the commands need of a model. Each function throws InputError for fixed values that are unknown, out of range
/// or lacking.
struct Model {
  std::string name;
  std::string description;
  std::vector<Option> options = {};
  std::vector<std::string> tables = {};  ///< The options for input tables that it takes, such as `traits`.
  bool uses_root = false;                ///< If so it takes `--outgroup`, and refuses an unrooted tree.
  bool uses_marks = false;               ///< If so it takes `--foreground` and `--foreground-clade`.
  /// None: nucleotides or amino acids, as the letters show.
  std::optional<Alphabet> alphabet = Alphabet::kCodon;

  /// For `run`; a model may have none.
  std::function<std::unique_ptr<Sampler>(const Analysis&, ChainKey)> make_sampler = {};
  /// For `fit`; a model may have none.
  std::function<std::unique_ptr<Objective>(const Analysis&)> make_objective = {};
  /// At the tree's lengths and the fixed values.
  std::function<double(const Analysis&)> log_likelihood = {};
  /// Fills in the dataset's alignment. What neither the inputs nor the fixed values give is drawn from the prior.
  std::function<Simulation(const Analysis&, std::uint64_t seed)> simulate = {};
  /// For the predictions and checks of a run; a model may have none.
  std::function<std::unique_ptr<Predictor>(const Analysis&)> make_predictor = {};
  /// An estimate for one chain, without its stored draws.
  std::function<std::size_t(const Analysis&)> bytes_per_chain = {};

  [[nodiscard]] Settings default_settings() const;
};

/// Every model; the first is the default.
[[nodiscard]] const std::vector<Model>& models();

}  // namespace codonbayes
