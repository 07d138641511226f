#pragma once

#include <functional>
#include <string_view>

#include "codonbayes/core/run_state.hpp"
#include "run_command.hpp"

namespace codonbayes {

/// For a program that keeps files of its own beside a run.
struct RunHooks {
  AnalysisTexts texts = {};  ///< Further entries of a new run's analysis.
  /// Is shown the run as it is on disk: first before any sampling, and then whenever it has been saved.
  std::function<void(const RunState&)> on_saved = [](const RunState&) {};
  /// Is asked many times a second. A cause stops the run as a signal does.
  std::function<std::string_view()> cause_to_stop = [] { return std::string_view(); };
  /// In place of the verdict and its advice, which name the commands of `codonbayes`.
  std::function<std::string(const RunState&, std::string_view cause_to_stop)> closing_words = {};
};

[[nodiscard]] int run_command(const Model& model, const Analysis& analysis, const RunOptions& options,
                              const RunHooks& hooks);
[[nodiscard]] int resume_command(const RunOptions& options, const RunHooks& hooks);

}  // namespace codonbayes
