#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "codonbayes/core/run_state.hpp"
#include "codonbayes/mcmc/stopping.hpp"

namespace codonbayes {

/// For a run that has finished or reached its maximum length: whether it converged, what did not, and what to do next.
[[nodiscard]] std::string run_verdict(const RunState& state, const std::vector<QuantityStatus>& statuses,
                                      const std::filesystem::path& run_file);

/// For a run that a signal or the time limit stopped.
[[nodiscard]] std::string stopped_verdict(const RunState& state, std::string_view cause,
                                          const std::filesystem::path& run_file);

}  // namespace codonbayes
