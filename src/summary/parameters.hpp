#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "codonbayes/diagnostics/convergence.hpp"
#include "codonbayes/summary/posterior.hpp"
#include "estimate.hpp"

namespace codonbayes {

/// One element of a variable of the draws, or a scalar of the states.
struct Parameter {
  std::string name;
  bool in_state = false;
  std::size_t variable = 0;  ///< Its place in `schema.draw` or `schema.state`.
  std::size_t element = 0;
};

struct ParameterSummary {
  Parameter parameter;
  Estimate estimate;
  Convergence convergence;
  double standard_error;
};

/// Those of the draws first, in the order of their values.
[[nodiscard]] std::vector<Parameter> list_parameters(const Schema& schema);

[[nodiscard]] ChainDraws draws_of(const Posterior& posterior, const Parameter& parameter);
[[nodiscard]] std::vector<double> concatenated(const ChainDraws& draws);

/// The chains can differ in length.
[[nodiscard]] ParameterSummary summarize_draws(const Parameter& parameter, ChainDraws draws);
[[nodiscard]] std::vector<ParameterSummary> summarize_parameters(const Posterior& posterior);

[[nodiscard]] std::string parameter_table(std::span<const ParameterSummary> summaries);

}  // namespace codonbayes
