#include "signals.hpp"

#include <algorithm>
#include <array>
#include <atomic>

namespace codonbayes {
namespace {

constexpr std::array kStopSignals{SIGTERM, SIGINT, SIGUSR1};

std::atomic<int> last_signal = 0;
static_assert(std::atomic<int>::is_always_lock_free, "a signal handler writes it");

void note_signal(int signal) { last_signal = signal; }

}  // namespace

StopSignals::StopSignals() {
  last_signal = 0;
  for (const int signal : {SIGTERM, SIGINT, SIGUSR1, SIGPIPE, SIGXFSZ}) {
    struct sigaction action {};
    action.sa_handler = asks_to_stop(signal) ? note_signal : SIG_IGN;
    action.sa_flags = SA_RESTART;
    struct sigaction before {};
    sigaction(signal, &action, &before);
    previous_.emplace_back(signal, before);
  }
}

StopSignals::~StopSignals() {
  for (const auto& [signal, before] : previous_) sigaction(signal, &before, nullptr);
}

bool StopSignals::asks_to_stop(int signal) { return std::ranges::count(kStopSignals, signal) > 0; }

void StopSignals::let_them_kill() {
  for (const int signal : kStopSignals) std::signal(signal, SIG_DFL);
}

std::string_view StopSignals::received() {
  switch (last_signal) {
    case SIGTERM:
      return "SIGTERM";
    case SIGINT:
      return "SIGINT";
    case SIGUSR1:
      return "SIGUSR1";
    default:
      return {};
  }
}

}  // namespace codonbayes
