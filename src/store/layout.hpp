#pragma once

#include <hdf5.h>

#include <cstddef>
#include <cstdint>
#include <vector>

#include "codonbayes/core/run_state.hpp"

// What goes where in a run file, a segment and a checkpoint. docs/run-file.md describes it for users, and any change
// that an older reader would misread needs a new format version.

namespace codonbayes {

inline constexpr std::uint64_t kFormatVersion = 1;

/// Whether to read what only resuming needs.
enum class Purpose { kSummarize, kResume };

void write_run_file(hid_t file, const RunState& state, std::uint64_t file_id);
[[nodiscard]] bool is_run_file(hid_t file);
[[nodiscard]] std::uint64_t format_version_of(hid_t file);
[[nodiscard]] std::uint64_t file_id_of(hid_t file);
[[nodiscard]] RunState read_run_file(hid_t file, Purpose purpose);

void write_segment(hid_t file, const Run& run, std::size_t first_draw);
/// Appends its draws, and returns how many a chain they are.
std::size_t read_segment(hid_t file, const Schema& schema, std::vector<ChainOutput>& chains);

/// All that changes as a run goes on, but for its draws and states.
struct Checkpoint {
  RunState state;
  std::vector<std::size_t> state_draws;  ///< The states still kept.
};
void write_checkpoint(hid_t file, const RunState& state);
[[nodiscard]] Checkpoint read_checkpoint(hid_t file, Purpose purpose);

}  // namespace codonbayes
