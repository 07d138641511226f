#pragma once

#include <cstddef>
#include <optional>

#include "codonbayes/core/run_state.hpp"
#include "run_command.hpp"

// From a command's options, and the run that is there already, to the run that is asked for. All throw InputError.

namespace codonbayes {

inline constexpr std::size_t kDefaultChains = 4;

void check_ranges(const RunOptions& options);

/// A run that has yet to start.
[[nodiscard]] RunState new_run(const AnalysisTexts& analysis, const RunOptions& options);

/// Refuses if the options, or the analysis, ask for other draws than the stored run has.
void expect_same_run(const Model& model, const AnalysisTexts& analysis, const RunOptions& options,
                     const RunState& stored);

/// The options, with what they leave open of the run's length taken from the stored run.
[[nodiscard]] RunOptions with_stored_length(RunOptions options, const RunState& stored);

/// Plans for the length that the options ask for. A finished run stays as it is unless they ask for more.
void plan_length(RunState& state, const RunOptions& options);

}  // namespace codonbayes
