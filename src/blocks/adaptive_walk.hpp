#pragma once

#include <functional>
#include <string>
#include <vector>

#include "codonbayes/blocks/declarations.hpp"
#include "codonbayes/core/objective.hpp"
#include "codonbayes/numeric/random.hpp"

namespace codonbayes {

/// A Metropolis chain on a point, for symmetric proposals.
class Walker {
 public:
  using LogDensity = std::function<double(const Point&)>;

  Walker(Point start, LogDensity log_density)
      : log_density_(std::move(log_density)), point_(std::move(start)), current_(log_density_(point_)) {}

  [[nodiscard]] const Point& point() const { return point_; }
  [[nodiscard]] double log_density() const { return current_; }

  bool offer(Point proposal, Stream& stream);
  /// Moves one coordinate by a step of any size that could matter.
  void leap(std::size_t place, Stream& stream);

 private:
  LogDensity log_density_;
  Point point_;
  double current_;
};

/// A step whose size is log-uniform, from that of a well-known logarithm to that of an unknown one.
[[nodiscard]] double step_of_any_size(Stream& stream);

/// Steps along directions in which the points of the warm-up are uncorrelated, with a size for each that adapts too.
class AdaptiveWalk {
 public:
  AdaptiveWalk(Declarations& declared, const std::string& name, std::size_t size);

  /// One step in each direction. The first i directions are the only ones that change the first i coordinates.
  void sweep(Walker& walker, bool adapting, Stream& stream);

 private:
  void learn(const Point& point);

  std::size_t size_;
  double sweeps_ = 0;  ///< Of the warm-up.
  std::vector<double> mean_;
  std::vector<double> covariance_;
  std::vector<double> directions_;  ///< One after another.
  std::vector<double> log_steps_;
};

}  // namespace codonbayes
