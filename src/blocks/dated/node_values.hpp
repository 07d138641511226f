#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "codonbayes/blocks/declarations.hpp"
#include "codonbayes/core/option.hpp"
#include "codonbayes/data/dataset.hpp"
#include "codonbayes/phylo/branch_effects.hpp"

namespace codonbayes {

/// The log of the mean of exp along the straight line between two values.
inline double log_mean_exp(double first, double second) {
  const double gap = std::abs(first - second);
  if (gap > 1) return std::max(first, second) + std::log(-std::expm1(-gap) / gap);
  const double x = gap * gap / 4;  // The series of log(sinh(h) / h) in h^2; the first term left out is below 1e-10.
  return (first + second) / 2 + x * (1. / 6 + x * (-1. / 180 + x * (1. / 2835 + x * (-1. / 37800 + x / 467775))));
}

/// For every node the log of the effect, the log mutation rate and the traits, with the priors of the root's values.
class NodeValues {
 public:
  static constexpr int kEffect = 0;
  static constexpr int kRate = 1;
  static constexpr int kFirstTrait = 2;

  struct Normal {
    double mean;
    double deviation;

    [[nodiscard]] double log_density(double x) const { return -(x - mean) * (x - mean) / (2 * deviation * deviation); }
  };
  struct Column {
    std::string name;
    std::vector<double> values;         ///< By node.
    std::vector<std::uint8_t> is_free;  ///< By node.
    bool is_latent = true;              ///< Free at every node.
    double unit = 1;
    Normal root_prior = {};
  };

  [[nodiscard]] static std::vector<Option> options(Effect effect);

  NodeValues(Declarations& declared, const Settings& settings, const Dataset& data, Effect effect);

  [[nodiscard]] int size() const { return static_cast<int>(columns_.size()); }
  [[nodiscard]] Column& operator[](int column) { return columns_[column]; }
  [[nodiscard]] const Column& operator[](int column) const { return columns_[column]; }
  /// The columns from this one on follow the Brownian process.
  [[nodiscard]] int first_brownian() const { return classes_.empty() ? kEffect : kRate; }
  /// With free profiles only ratios of population sizes are identified, so the root's is 1.
  [[nodiscard]] bool is_relative_to_root() const { return is_relative_to_root_; }

  /// The branches of each marked class. A node has the effect of the branch above it, and the root the background's.
  [[nodiscard]] const std::vector<std::vector<int>>& classes() const { return classes_; }
  [[nodiscard]] const Normal& class_prior() const { return class_prior_; }
  [[nodiscard]] double class_log_ratio(int index) const { return change_from_root(kEffect, classes_[index].front()); }

  [[nodiscard]] double log_effect_of_branch(int node, int parent) const {
    const auto& values = columns_[kEffect].values;
    return classes_.empty() ? log_mean_exp(values[parent], values[node]) : values[node];
  }
  [[nodiscard]] double log_rate_of_branch(int node, int parent) const {
    return log_mean_exp(columns_[kRate].values[parent], columns_[kRate].values[node]);
  }
  /// The prior is confined to nodes for which this holds, which keeps every rate within reach of the histories.
  [[nodiscard]] bool is_within_limit(int node) const {
    return std::abs(change_from_root(kEffect, node)) <= limit_ && std::abs(change_from_root(kRate, node)) <= limit_;
  }

 private:
  [[nodiscard]] double change_from_root(int column, int node) const {
    return columns_[column].values[node] - columns_[column].values[0];
  }
  void add_trait(const Trait& trait, const Tree& tree, const Settings& settings);
  void declare_effect(Declarations& declared, const Tree& tree);
  void declare_traits(Declarations& declared);
  void declare_classes(Declarations& declared, const Tree& tree);

  std::vector<Column> columns_;
  std::vector<std::vector<int>> classes_;
  Normal class_prior_;
  double limit_;
  bool is_relative_to_root_;
};

}  // namespace codonbayes
