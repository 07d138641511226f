#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>

#include "codonbayes/core/error.hpp"
#include "codonbayes/core/run_state.hpp"

namespace codonbayes {

class FolderLock;

/// The one writer of a run. Whenever it is killed or a write fails, the last checkpoint or merge that returned can be
/// loaded. It holds the run's lock from its first use of an existing run or its first write, and throws InputError if
/// another has it. A failed write throws std::system_error, naming the file. It finds threads through `parallel_for`.
class RunStore {
 public:
  /// Touches nothing. With `replace`, whatever file is at `path` counts as absent.
  RunStore(const std::filesystem::path& path, bool replace, Notices& notices);
  RunStore(const RunStore&) = delete;
  RunStore& operator=(const RunStore&) = delete;
  ~RunStore();

  /// The run as of its last sound checkpoint; nothing if there is no file. Throws as `read_run` does.
  [[nodiscard]] std::optional<RunState> load();

  /// Writes everything into the run file, which then needs nothing beside it.
  void merge(const RunState& state);

  /// Saves what is new since the last call, in the folder beside the run file.
  void checkpoint(const RunState& state);

 private:
  void lock();

  std::filesystem::path path_;
  bool replace_;
  Notices& notices_;
  std::unique_ptr<FolderLock> lock_;
  std::optional<std::uint64_t> file_id_;  ///< Of the run file that this store last wrote.
  std::size_t saved_draws_ = 0;
  std::size_t checkpoints_ = 0;  ///< Since the last merge.
};

}  // namespace codonbayes
