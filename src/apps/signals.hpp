#pragma once

#include <csignal>
#include <string_view>
#include <utility>
#include <vector>

namespace codonbayes {

/// While it lives, SIGTERM, SIGINT and SIGUSR1 ask the run to stop instead of ending the process, and a closed pipe or
/// a limit on file size makes a write fail instead.
class StopSignals {
 public:
  StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals();

  /// The name of the signal that has come; empty if none has.
  [[nodiscard]] static std::string_view received();
  [[nodiscard]] static bool asks_to_stop(int signal);
  /// For a forked process that has nothing to save.
  static void let_them_kill();

 private:
  std::vector<std::pair<int, struct sigaction>> previous_;
};

}  // namespace codonbayes
