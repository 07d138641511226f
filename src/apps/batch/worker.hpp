#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <optional>
#include <span>
#include <string>

namespace codonbayes {

/// Work in a forked process, so that its crash or its lack of memory harms nothing else. It dies with its parent, which
/// must never have started a thread.
class Worker {
 public:
  struct End {
    std::string reply;  ///< What the work returned; empty if it did not.
    int signal = 0;     ///< That ended it, if one did.
  };

  explicit Worker(const std::function<std::string()>& work);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  /// Kills it if it is still going.
  ~Worker();

  void send(int signal) const;
  [[nodiscard]] const std::optional<End>& end() const { return end_; }

  /// Returns when one of them has news, a signal has come, or the time has passed.
  static void await(std::span<Worker* const> workers, std::chrono::milliseconds longest);

 private:
  void read_reply();

  pid_t process_ = -1;
  int pipe_ = -1;
  std::string reply_;
  std::optional<End> end_;
};

}  // namespace codonbayes
