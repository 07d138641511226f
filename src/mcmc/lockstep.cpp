#include "lockstep.hpp"

#include <algorithm>
#include <chrono>
#include <mutex>
#include <numeric>
#include <optional>
#include <vector>

#include "codonbayes/numeric/parallel.hpp"

namespace codonbayes {
namespace {

using Clock = std::chrono::steady_clock;

// Long enough that a chain's tables stay in cache.
constexpr std::chrono::milliseconds kTurn{20};
// Chains on threads of their own draw apart, and a pause has to wait for the slowest to catch up.
constexpr std::chrono::seconds kLongestLeg{5};

/// Threads take turns at whichever chain is furthest behind. So all stay busy to the end, whatever their number and
/// however much the chains differ in cost. The clock decides who works when, and nothing that is drawn.
class Lockstep {
 public:
  Lockstep(std::size_t chains, std::size_t steps) : begun_(chains, 0), taken_(chains, false), target_(steps) {}

  [[nodiscard]] std::size_t target() const { return target_; }

  void work(const std::function<void(std::size_t, std::size_t)>& step, const std::function<bool(std::size_t)>& go_on) {
    std::unique_lock lock(mutex_);
    try {
      while (const auto chain = furthest_behind()) {
        take_turn(*chain, step, lock);
        if (!go_on(std::reduce(begun_.begin(), begun_.end()) / begun_.size()) || Clock::now() > leg_end_) {
          target_ = std::min(target_, std::ranges::max(begun_));
        }
      }
    } catch (...) {
      if (!lock) lock.lock();
      target_ = 0;
      throw;
    }
  }

 private:
  [[nodiscard]] std::optional<std::size_t> furthest_behind() const {
    std::optional<std::size_t> found;
    for (std::size_t chain = 0; chain < begun_.size(); ++chain) {
      if (!taken_[chain] && begun_[chain] < (found ? begun_[*found] : target_)) found = chain;
    }
    return found;
  }

  void take_turn(std::size_t chain, const std::function<void(std::size_t, std::size_t)>& step,
                 std::unique_lock<std::mutex>& lock) {
    taken_[chain] = true;
    const auto turn_end = Clock::now() + kTurn;
    // Turns shorten towards the target, so that the threads arrive together.
    const std::size_t halfway = (begun_[chain] + target_ + 1) / 2;
    do {
      const std::size_t index = begun_[chain]++;
      lock.unlock();
      step(chain, index);
      lock.lock();
    } while (begun_[chain] < std::min(halfway, target_) && Clock::now() < turn_end);
    taken_[chain] = false;
  }

  std::mutex mutex_;
  std::vector<std::size_t> begun_;
  std::vector<bool> taken_;
  std::size_t target_;
  Clock::time_point leg_end_ = Clock::now() + kLongestLeg;
};

}  // namespace

std::size_t advance_in_lockstep(std::size_t chains, std::size_t steps,
                                const std::function<void(std::size_t, std::size_t)>& step,
                                const std::function<bool(std::size_t)>& go_on) {
  Lockstep lockstep(chains, steps);
  parallel_for(chains, [&](std::size_t /*worker*/) { lockstep.work(step, go_on); });
  return lockstep.target();
}

}  // namespace codonbayes
