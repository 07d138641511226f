#pragma once

#include <functional>
#include <vector>

#include "age_bounds.hpp"
#include "codonbayes/blocks/declarations.hpp"
#include "codonbayes/core/option.hpp"
#include "codonbayes/data/dataset.hpp"

namespace codonbayes {

/// Throws InputError if the tree is unrooted.
const Dataset& require_rooted(const Dataset& data);

/// Relative ages, uniform over all that the tree allows.
[[nodiscard]] std::vector<double> draw_uniform_ages(const Tree& tree, Stream& stream);

/// Rejection sampling of calibrated ages. Throws InputError if `attempt` fails for too long.
void draw_until_accepted(const Tree& tree, const std::function<bool()>& attempt);

/// The ages of the nodes. Relative to the root's they are uniform over all that the tree allows, and the density of
/// each calibration multiplies that.
class NodeAges {
 public:
  [[nodiscard]] static std::vector<Option> options();

  /// With `keeps_unit`, ages that the tree's lengths give are in their unit, and not relative to the root's.
  NodeAges(Declarations& declared, const Settings& settings, const Tree& tree,
           const std::vector<Calibration>& calibrations, bool keeps_unit = false);

  [[nodiscard]] bool are_free() const { return are_free_; }
  [[nodiscard]] bool are_calibrated() const { return are_calibrated_; }
  /// Relative to the root's age.
  [[nodiscard]] double duration(int node) const { return relative[tree_.nodes[node].parent] - relative[node]; }
  [[nodiscard]] double log_prior(int node) const {
    // Without a floor, two tips with the same traits and sequences would be infinitely likely to have just split.
    constexpr double kYoungestSplit = 1e-6;
    if (are_free_ && relative[node] == 0 && duration(node) < kYoungestSplit) return -INFINITY;
    return bounds_[node].log_density(relative[node] * root_age);
  }

  /// Anywhere within all bounds.
  void start(Stream& stream);
  /// Without calibrations, a tree that has lengths gives the ages.
  void draw_from_prior(Stream& stream);

  /// In the unit of `root_age`.
  [[nodiscard]] std::vector<double> absolute() const;

  std::vector<double> relative;  ///< 1 at the root and 0 at the tips.
  double root_age = 1;           ///< In the calibrations' unit.

 private:
  void take_from_lengths();

  const Tree& tree_;
  std::vector<AgeBounds> bounds_;
  bool are_free_;
  bool are_calibrated_;
  bool keeps_unit_;
};

}  // namespace codonbayes
