#pragma once

#include <span>
#include <vector>

#include "age_bounds.hpp"
#include "codonbayes/blocks/birth_death.hpp"
#include "codonbayes/core/option.hpp"
#include "node_ages.hpp"

namespace codonbayes {

/// The unit of time in which priors on rates are stated: a given one, or else the root's age, whatever that is.
struct PriorTimeUnit {
  double given = 0;

  [[nodiscard]] double at(double root_age) const { return given > 0 ? given : root_age; }
};

/// A birth-death prior on the ages, with calibrations. In the conditional construction (Yang and Rannala 2006) a
/// calibrated node is an anchor, which has its calibration's density alone, and the process gives the other nodes their
/// ages between the anchors. In the multiplicative one only the root is an anchor.
class AgePrior {
 public:
  /// The log density at some ages, with what it takes to follow a change of a few.
  struct Density {
    std::vector<double> anchors;  ///< Their ages, from the youngest.
    std::vector<double> log_masses;
    std::vector<int> counts;  ///< Of the other nodes just below each anchor.
    double of_nodes = 0;
    double of_counts = 0;

    [[nodiscard]] double value() const { return of_nodes + of_counts; }
  };

  [[nodiscard]] static std::vector<Option> options();

  AgePrior(const Settings& settings, const Tree& tree, const std::vector<Calibration>& calibrations);

  [[nodiscard]] PriorTimeUnit unit() const { return unit_; }

  [[nodiscard]] Density density(std::span<const double> ages) const;
  /// Only the nodes from `first` to before `last` differ between the two.
  void update(Density& density, std::span<const double> before, std::span<const double> ages, int first,
              int last) const;

  /// Throws InputError if the calibrations leave too little room for rejection sampling.
  [[nodiscard]] std::vector<double> draw(Stream& stream) const;

 private:
  [[nodiscard]] double log_density_of(int node, double age, double unit) const;
  void count(Density& density, std::span<const double> ages) const;
  /// Returns false if the anchors are not in the order of the ranks.
  bool fill_between_anchors(std::span<const double> ranks, std::span<double> ages, Stream& stream) const;

  const Tree& tree_;
  BirthDeath process_;
  PriorTimeUnit unit_;
  bool is_calibrated_;
  std::vector<int> inner_nodes_;
  std::vector<AgeBounds> bounds_;
  std::vector<char> is_anchor_;
};

}  // namespace codonbayes
