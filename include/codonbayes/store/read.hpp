#pragma once

#include <filesystem>

#include "codonbayes/core/error.hpp"
#include "codonbayes/core/run.hpp"

namespace codonbayes {

class UnreadableRun : public InputError {
 public:
  using InputError::InputError;
};

/// Reads a run. One that is still going, or was killed, is read as of its last checkpoint and is not disturbed; while
/// it is in warm-up it has no draws. Throws UnreadableRun for a file that is missing, is not a run, is cut short or
/// damaged, or has a newer format.
[[nodiscard]] Run read_run(const std::filesystem::path& path);

/// The same, with a notice for each damaged checkpoint that was passed over.
[[nodiscard]] Run read_run(const std::filesystem::path& path, Notices& notices);

}  // namespace codonbayes
