#pragma once

#include <chrono>
#include <cstddef>
#include <cstdio>
#include <optional>
#include <string>

#include "codonbayes/mcmc/runner.hpp"

namespace codonbayes {

using Seconds = std::chrono::duration<double>;

/// "42 s", "5 min", "3.2 h".
[[nodiscard]] std::string describe_duration(Seconds duration);
[[nodiscard]] std::string describe_progress(const Progress& progress, std::optional<Seconds> per_iteration);

/// A line that is redrawn on a terminal; elsewhere, plain lines that come ever more rarely. A stream that cannot be
/// written to does not stop the run.
class ProgressDisplay {
 public:
  ProgressDisplay(std::FILE* stream, bool quiet);
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;
  ~ProgressDisplay();

  /// Shows it only if a line is due.
  void update(const Progress& progress, Seconds elapsed);
  /// Prints lines that stay, even if quiet.
  void print(const std::string& text);

 private:
  void clear();

  struct Start {
    Seconds elapsed;
    std::size_t iterations;
    bool warming_up;
  };

  std::FILE* stream_;
  bool quiet_;
  bool terminal_;
  bool line_open_ = false;
  Seconds next_line_{0};
  std::optional<Start> start_;  ///< Of this phase, from which its speed is measured.
};

}  // namespace codonbayes
