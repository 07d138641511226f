#include "codonbayes/store/run_store.hpp"

#include <fmt/core.h>

#include <random>

#include "codonbayes/store/files.hpp"
#include "hdf5.hpp"
#include "layout.hpp"
#include "load.hpp"
#include "parts.hpp"

namespace codonbayes {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kCheckpointsKept = 2;
// Merging now and then bounds the number of parts, and the room taken by states that have since been dropped.
constexpr std::size_t kCheckpointsPerMerge = 64;

void save(const fs::path& path, const Parts& parts, const std::function<void(hid_t)>& fill) {
  hdf5::build_file(fill, [&](std::string_view bytes) { replace_file(path, parts.temporary(), bytes); });
}

/// A part that stays behind takes room but is never read.
void discard(std::span<const fs::path> parts) {
  std::error_code ignored;
  for (const auto& part : parts) fs::remove(part, ignored);
}

bool is_present(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

}  // namespace

RunStore::RunStore(const fs::path& path, bool replace, Notices& notices)
    : path_(follow_link(path)), replace_(replace), notices_(notices) {
  if (!path_.has_filename() || (is_present(path_) && !fs::is_regular_file(path_))) {
    throw InputError({path.string()}, "a run is written to one ordinary file, and this is a folder or a device",
                     "give a file's name, such as gene.h5");
  }
}

RunStore::~RunStore() = default;

std::optional<RunState> RunStore::load() {
  if (replace_ || !is_present(path_)) return std::nullopt;
  lock();
  RunState state = load_run(path_, Purpose::kResume, notices_);
  // Only a merge finishes a run, so any parts are left from a kill just after it.
  if (state.run.finished) discard(Parts(path_).all());
  return state;
}

void RunStore::merge(const RunState& state) {
  const Parts parts(path_);
  if (!lock_) {
    lock();
    if (!replace_ && is_present(path_)) {
      throw InputError({path_.string()}, "another process has just written this file", "repeat the command");
    }
    if (!replace_ && !parts.all().empty()) {
      notices_.push_back(fmt::format("{} is gone, and the checkpoints in {} are of no use without it; starting afresh.",
                                     path_.string(), parts.folder().string()));
    }
  }
  std::random_device entropy;
  const std::uint64_t file_id = std::uniform_int_distribution<std::uint64_t>()(entropy);
  save(path_, parts, [&](hid_t file) { write_run_file(file, state, file_id); });
  file_id_ = file_id;
  saved_draws_ = state.run.draws;
  checkpoints_ = 0;
  discard(parts.all());
}

void RunStore::checkpoint(const RunState& state) {
  if (!file_id_ || state.run.finished || checkpoints_ == kCheckpointsPerMerge) return merge(state);
  const std::uint64_t file_id = *file_id_;
  const Parts parts(path_);
  if (state.run.draws > saved_draws_) {
    save(parts.segment(file_id, saved_draws_), parts,
         [&](hid_t file) { write_segment(file, state.run, saved_draws_); });
    saved_draws_ = state.run.draws;
  }
  save(parts.checkpoint(file_id, state.iterations()), parts, [&](hid_t file) { write_checkpoint(file, state); });
  ++checkpoints_;
  const std::vector<fs::path> checkpoints = parts.checkpoints(file_id);
  discard(std::span(checkpoints).subspan(std::min(kCheckpointsKept, checkpoints.size())));
}

void RunStore::lock() {
  if (lock_) return;
  auto attempt = std::make_unique<FolderLock>(Parts(path_).folder());
  if (attempt->status() == FolderLock::Status::kBusy) {
    throw InputError({path_.string()}, "the run is in use by another process",
                     "wait for that process to end, or stop it; codonbayes-summarize can read the run meanwhile");
  }
  if (attempt->status() == FolderLock::Status::kUnsupported) {
    notices_.push_back(fmt::format("The file system of {} has no locks; make sure that no other job writes this run.",
                                   path_.string()));
  }
  lock_ = std::move(attempt);
}

}  // namespace codonbayes
