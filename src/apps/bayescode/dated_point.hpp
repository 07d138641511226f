#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "chain.hpp"

namespace codonbayes::bayescode {

/// The Brownian process at one point of a dated chain. Its dimensions are log Ne or log omega, the log mutation rate,
/// and the traits. Nodes are those of the analysis's tree.
class DatedPoint {
 public:
  DatedPoint(const Chain& chain, std::size_t point);

  [[nodiscard]] const Tree& tree() const { return tree_; }
  [[nodiscard]] int dimensions() const { return static_cast<int>(values_.size()); }
  [[nodiscard]] double value(int dimension, int node) const { return values_[dimension][node]; }
  [[nodiscard]] double change(int dimension, int node) const {
    return value(dimension, node) - value(dimension, tree_.nodes[node].parent);
  }
  /// In the fossils' unit.
  [[nodiscard]] double duration(int node) const { return ages_[tree_.nodes[node].parent] - ages_[node]; }
  [[nodiscard]] double relative_duration(int node) const { return duration(node) / ages_[0]; }

  [[nodiscard]] double precision(int i, int j) const { return precision_[i * values_.size() + j]; }
  [[nodiscard]] double log_determinant_of_precision() const { return log_determinant_; }

 private:
  const Tree& tree_;
  std::span<const double> ages_;
  std::vector<std::vector<double>> values_;
  std::vector<double> precision_;
  double log_determinant_ = 0;
};

}  // namespace codonbayes::bayescode
