#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "codonbayes/models/model.hpp"

namespace codonbayes {

/// What is left out takes its default, but an existing run keeps its seed, chains and warm-up, and under `resume` its
/// length as well.
struct RunOptions {
  std::filesystem::path output;  ///< The run file.
  bool force = false;            ///< Start afresh, replacing whatever is there.

  std::optional<std::uint64_t> seed = {};  ///< Default: drawn.
  std::optional<std::size_t> chains = {};  ///< Default: 4.
  std::optional<std::size_t> warmup = {};  ///< Iterations per chain. Default: found by the run.
  bool keep_warmup = true;  ///< If not, a run with a fixed warm-up differs from one that is to find its own.

  std::optional<std::size_t> draws = {};      ///< Per chain. Excludes the next two, which stop a run of open length.
  std::optional<double> target_ess = {};      ///< Default: 400.
  std::optional<std::size_t> max_draws = {};  ///< Per chain. Default: 50,000.

  // These are not stored.
  std::optional<int> threads = {};  ///< Default: the CPUs that this process may use.
  std::optional<std::chrono::duration<double>> time_limit = {};
  std::chrono::duration<double> checkpoint_every = std::chrono::seconds(60);
  bool quiet = false;  ///< No progress, and a verdict only if the run has not finished.
  std::function<void(const std::string&)> on_notice = {};  ///< Is also told the notices that are printed.
};

/// Starts, resumes or extends a run. Returns the exit status: 0, or 75 if it stopped early and can be resumed.
/// Throws InputError for what the user has to correct, values out of range included.
[[nodiscard]] int run_command(const Model& model, const Analysis& analysis, const RunOptions& options);

/// The same, for the analysis that is stored in the run.
[[nodiscard]] int resume_command(const RunOptions& options);

}  // namespace codonbayes
