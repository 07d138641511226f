#include "progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

namespace codonbayes {
namespace {

constexpr Seconds kRedrawEvery{0.2};
constexpr Seconds kShortestLogGap{1};
constexpr Seconds kLongestLogGap{60};
constexpr const char* kEraseLine = "\r\033[K";

}  // namespace

std::string describe_duration(Seconds duration) {
  const double seconds = duration.count();
  if (seconds < 9.95) return fmt::format("{:.1f} s", seconds);
  if (seconds < 120) return fmt::format("{:.0f} s", seconds);
  if (seconds < 2 * 3600) return fmt::format("{:.0f} min", seconds / 60);
  if (seconds < 48 * 3600) return fmt::format("{:.1f} h", seconds / 3600);
  return fmt::format("{:.1f} days", seconds / (24 * 3600));
}

std::string describe_progress(const Progress& progress, std::optional<Seconds> per_iteration) {
  std::string line = fmt::format("{}: iteration {}", progress.warming_up ? "warm-up" : "sampling", progress.iterations);
  if (!std::isnan(progress.worst.r_hat + progress.worst.ess)) {
    line += fmt::format(", worst R-hat {:.3f} and ESS {:.0f}", progress.worst.r_hat, progress.worst.ess);
  }
  if (per_iteration) {
    const auto left = static_cast<double>(progress.expected_iterations - progress.iterations);
    line += fmt::format(", {} {} left", progress.may_take_longer ? "over" : "about",
                        describe_duration(*per_iteration * left));
  }
  return line;
}

ProgressDisplay::ProgressDisplay(std::FILE* stream, bool quiet)
    : stream_(stream), quiet_(quiet), terminal_(isatty(fileno(stream)) == 1) {}

ProgressDisplay::~ProgressDisplay() { clear(); }

void ProgressDisplay::update(const Progress& progress, Seconds elapsed) {
  if (!start_ || start_->warming_up != progress.warming_up) {
    start_ = {elapsed, progress.iterations, progress.warming_up};
    next_line_ = elapsed + kRedrawEvery;
  }
  if (quiet_ || elapsed < next_line_) return;

  std::optional<Seconds> per_iteration;
  if (progress.iterations > start_->iterations) {
    per_iteration = (elapsed - start_->elapsed) / static_cast<double>(progress.iterations - start_->iterations);
  }
  const std::string line = describe_progress(progress, per_iteration);
  std::fputs((terminal_ ? kEraseLine + line : line + '\n').c_str(), stream_);
  line_open_ = terminal_;
  next_line_ = elapsed + (terminal_ ? kRedrawEvery : std::clamp(elapsed / 2, kShortestLogGap, kLongestLogGap));
}

void ProgressDisplay::print(const std::string& text) {
  clear();
  std::fputs((text + '\n').c_str(), stream_);
}

void ProgressDisplay::clear() {
  if (line_open_) std::fputs(kEraseLine, stream_);
  line_open_ = false;
}

}  // namespace codonbayes
