#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numbers>
#include <stdexcept>
#include <vector>

#include "codonbayes/core/sampler.hpp"
#include "codonbayes/numeric/parallel.hpp"

namespace codonbayes {

struct ToySettings {
  double correlation = 0.5;         ///< Between successive draws of `level`.
  double branch_correlation = 0.5;  ///< The same, of the last branch.
  double start = 0;                 ///< Of `level`, in every chain.
  bool stuck = false;               ///< The `level` of chain 0 never moves.
  std::uint64_t throws_at = UINT64_MAX;
};

/// Standard normals with autocorrelation, a constant, and a state whose size changes. It counts how it is called.
class ToySampler : public Sampler {
 public:
  ToySampler(ToySettings settings, ChainKey key) : settings_(settings), key_(key), values_{settings.start, 0, 0, 0} {}

  [[nodiscard]] const Schema& schema() const override {
    static const Schema schema{
        .dimensions = {{"branch", {"Homo", "Pan t.", "Mús"}},
                       {"site", {"1", "2", "3"}},
                       {"letter", {"A", "C"}},
                       {"component", {}}},
        .draw = {{"level", "A normal", "metres", {}, Monitor::kHeadline},
                 {"length", "More normals", "", {"branch"}, Monitor::kSupporting},
                 {"fixed", "A constant", "", {}, Monitor::kHeadline},
                 {"iteration", "The last step"},
                 {"adapted", "How many steps were adapting"}},
        .state = {{"lnL", "The same as level"},
                  {"allocation", "Each site's row", "", {"site"}},
                  {"profile", "Ragged", "", {"component", "letter"}, Monitor::kNone, "allocation", "profiles"}},
        .constant = {{"weight", "Per site and letter", "", {"site", "letter"}}, {"floor", "A scalar"}},
        .constant_values = {{1, 2, 3, 4, 5, 6}, {1e-12}},
        .tree = "(Homo,'Pan t.',Mús)root;"};
    return schema;
  }

  void advance(Step step) override {
    if (step.iteration == settings_.throws_at) throw std::runtime_error("the toy broke");
    parallel_for(values_.size(), [&](std::size_t index) {
      if (index == 0 && settings_.stuck && key_.chain == 0) return;
      const double kept = index == 0 ? settings_.correlation : index == 3 ? settings_.branch_correlation : 0;
      values_[index] = kept * values_[index] + std::sqrt(1 - kept * kept) * normal(step.iteration, index);
    });
    iteration_ = static_cast<double>(step.iteration);
    adapted_ += step.adapting ? 1 : 0;
  }

  [[nodiscard]] Values draw() const override {
    return {{values_[0]}, {values_.begin() + 1, values_.end()}, {7}, {iteration_}, {adapted_}};
  }

  [[nodiscard]] Values state() const override {
    ++states_computed;
    const auto rows = static_cast<std::size_t>(1 + 3 * std::abs(values_[1]));
    std::vector<double> profile(2 * rows);
    for (std::size_t index = 0; index < profile.size(); ++index)
      profile[index] = values_[2] + static_cast<double>(index);
    return {{values_[0]}, {0, static_cast<double>(rows - 1), 0}, profile};
  }

  [[nodiscard]] std::vector<Acceptance> acceptance() const override {
    return {{"histories", "site", {1, key_.chain % 2 == 0 ? 0.25 : 0.75, std::nan("")}}};
  }

  [[nodiscard]] Arrays checkpoint() const override {
    return {{"values", values_}, {"steps/counts", {iteration_, adapted_}}, {"empty", {}}};
  }

  void restore(const Arrays& checkpoint) override {
    values_ = checkpoint.at("values");
    iteration_ = checkpoint.at("steps/counts").at(0);
    adapted_ = checkpoint.at("steps/counts").at(1);
  }

  mutable std::size_t states_computed = 0;

 private:
  [[nodiscard]] double normal(std::uint64_t iteration, std::uint64_t index) const {
    const auto uniform = [&](std::uint64_t which) {
      std::uint64_t bits = 0;
      for (const std::uint64_t word : {key_.seed, key_.chain, iteration, index, which}) {  // SplitMix64's mixing.
        bits += word + 0x9e3779b97f4a7c15;
        bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
        bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
        bits ^= bits >> 31;
      }
      return std::ldexp(static_cast<double>(bits >> 12) + 0.5, -52);
    };
    return std::sqrt(-2 * std::log(uniform(0))) * std::cos(2 * std::numbers::pi * uniform(1));
  }

  ToySettings settings_;
  ChainKey key_;
  std::vector<double> values_;
  double iteration_ = -1;
  double adapted_ = 0;
};

}  // namespace codonbayes
