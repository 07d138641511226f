#pragma once

#include <array>
#include <map>
#include <mutex>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

namespace codonbayes {

/// Uniformization rates come from a ladder, so that many sites can share their Poisson weights.
inline constexpr int kRungsPerDoubling = 4;
[[nodiscard]] double rate_of_rung(int rung);
/// The lowest rung whose rate is at least `rate`.
[[nodiscard]] int rung_above(double rate);

/// Where the series over the number of jumps on a branch is cut.
struct Truncation {
  double tail;  ///< The probability of more jumps that may be left out.
  int least;    ///< Terms that are kept however small they are.
  int spare;    ///< Further terms for a site that asks for them.
};

/// The Poisson weights of all branches at one rate.
class JumpCounts {
 public:
  JumpCounts(std::span<const double> lengths, double rate, const Truncation& truncation);

  template <typename T>
  [[nodiscard]] const T* weights(int node) const {
    return &std::get<std::vector<T>>(weights_)[start_[node]];
  }
  [[nodiscard]] int terms(int node, bool with_spare) const {
    return start_[node + 1] - start_[node] - (with_spare ? 0 : spare_);
  }
  [[nodiscard]] int most_terms() const { return most_terms_; }
  /// The probability that those terms leave out.
  [[nodiscard]] double tail(int node, bool with_spare) const { return tail_[with_spare ? 1 : 0][node]; }

 private:
  std::tuple<std::vector<float>, std::vector<double>> weights_;
  std::vector<int> start_;
  std::array<std::vector<double>, 2> tail_;
  int spare_;
  int most_terms_ = 0;
};

/// Computes the weights of each rung once, for all threads.
class JumpCountLadder {
 public:
  JumpCountLadder(std::vector<double> lengths, const Truncation& truncation)
      : lengths_(std::move(lengths)), truncation_(truncation) {}
  [[nodiscard]] const JumpCounts& at(int rung);

 private:
  std::vector<double> lengths_;
  Truncation truncation_;
  std::mutex mutex_;
  std::map<int, JumpCounts> rungs_;
};

}  // namespace codonbayes
