#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace codonbayes {

/// A Philox stream, and the distributions drawn from it.
class Stream {
 public:
  using result_type = std::uint32_t;
  using Key = std::array<std::uint64_t, 2>;
  using Name = std::array<std::uint64_t, 3>;

  Stream(Key key, Name name) : key_(key), name_(name) {}
  Stream(const Stream&) = delete;  // A copy would repeat the numbers.
  Stream& operator=(const Stream&) = delete;

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return UINT32_MAX; }
  result_type operator()() {
    if (used_ == words_.size()) refill();
    return words_[used_++];
  }

  /// Uniform numbers are never 0 or 1.
  double uniform() { return ((*this)() + 0.5) * 0x1p-32; }
  float uniform_float() { return to_uniform((*this)()); }
  void fill_uniform(std::span<float> values);
  int below(int limit) { return static_cast<int>(uniform() * limit); }

  double normal();
  /// Fills pairs of whole vectors, so the size must be a multiple of 32.
  void fill_normal(std::span<float> values);
  double exponential();
  /// Fills whole vectors, so the size must be a multiple of 16.
  void fill_exponential(std::span<float> values);
  int poisson(double mean);
  /// Of rate 1.
  double gamma(double shape);
  /// The logarithm of a gamma variate, which itself underflows at small shapes.
  double log_gamma(double shape);
  void fill_log_gamma(double shape, std::span<float> values);
  void fill_dirichlet(double shape, std::span<double> values);

  /// The Metropolis test. NaN is rejected.
  bool accept(double log_ratio) { return log_ratio >= 0 || log_ratio > -exponential(); }

  /// An index in proportion to its weight, or -1 if all are 0.
  template <typename Weights>
  int pick(const Weights& weights) {
    using Sum = typename Weights::value_type;
    Sum total = 0;
    for (const Sum weight : weights) total += weight;
    if (!(total > 0)) return -1;
    // Counting without branches is faster than stopping at the first hit.
    const double threshold = uniform() * total;
    Sum sum = 0;
    int index = 0;
    for (const Sum weight : weights) {
      sum += weight;
      index += static_cast<int>(sum <= threshold);
    }
    return index;
  }

 private:
  static float to_uniform(result_type word) { return (static_cast<float>(word >> 9) + 0.5F) * 0x1p-23F; }
  void refill();

  Key key_;
  Name name_;
  std::uint64_t block_ = 0;
  std::array<result_type, 16> words_{};
  std::size_t used_ = 16;
};

/// The streams of one update: one for each site, component or piece of work, whichever thread takes it.
class StreamFamily {
 public:
  StreamFamily(Stream::Key key, std::uint64_t iteration, std::uint64_t update)
      : key_(key), iteration_(iteration), update_(update) {}
  [[nodiscard]] Stream at(std::uint64_t index) const { return {key_, {iteration_, update_, index}}; }

 private:
  Stream::Key key_;
  std::uint64_t iteration_;
  std::uint64_t update_;
};

/// All randomness of one iteration. Updates are numbered as they ask, so no two share a stream.
class Randomness {
 public:
  Randomness(std::uint64_t seed, std::uint64_t chain, std::uint64_t iteration)
      : key_{seed, chain}, iteration_(iteration) {}
  /// No chain has these numbers, so a run with the same seed shares no random numbers with its data or its tree.
  [[nodiscard]] static Randomness for_simulation(std::uint64_t seed) { return {seed, UINT64_MAX, 0}; }
  [[nodiscard]] static Randomness for_random_tree(std::uint64_t seed) { return {seed, UINT64_MAX - 1, 0}; }

  [[nodiscard]] StreamFamily family() { return {key_, iteration_, updates_++}; }
  [[nodiscard]] Stream stream() { return family().at(0); }

 private:
  Stream::Key key_;
  std::uint64_t iteration_;
  std::uint64_t updates_ = 0;
};

}  // namespace codonbayes
