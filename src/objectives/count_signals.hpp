#pragma once

#include <span>
#include <vector>

// A model's signals at a site are numbers such that the squared distance between those of two nearby values is roughly
// what the site can tell of their difference: the Fisher information times the square of the step.

namespace codonbayes {

using Signals = std::vector<double>;

/// The share of the tree's length on which the tips show which change took place.
inline constexpr double kLegibleShare = 0.7;

/// The length at which changes begin to hide each other, in substitutions per site.
inline constexpr double kSiteSaturation = 0.4;

/// Of a probability of an outcome, or of the mean of a count.
[[nodiscard]] double signal_of(double mean);

/// The changes at a site along some branches, which are a Poisson count given the site's unknown class.
class MixedCount {
 public:
  /// `lengths` are those of the branches, and `saturation` that at which changes begin to hide each other. `fastest` is
  /// near the largest speed that will be asked for.
  MixedCount(std::span<const double> lengths, double saturation, double fastest);

  /// Classes of sites have these weights, and these factors on the lengths.
  void add_signals(std::span<const double> weights, std::span<const double> speeds, Signals& signals) const;

 private:
  [[nodiscard]] double mean_at(double speed) const;

  double total_ = 0;
  double typical_ = 0;  ///< The length of the branch that a change lies on, in units of the saturation.
  double highest_;
};

}  // namespace codonbayes
