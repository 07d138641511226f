#pragma once

#include "codonbayes/data/tree.hpp"
#include "codonbayes/numeric/random.hpp"

namespace codonbayes {

/// A birth-death process of which a share of the living species is sampled. Given the root's age, the ages of the other
/// splits are independent, with one density (Yang and Rannala 1997). Without births and deaths it is flat.
struct BirthDeath {
  double birth = 1;
  double death = 0;
  double sampling = 1;

  /// Up to a constant factor.
  [[nodiscard]] double log_density(double age) const;
  /// The integral of that density.
  [[nodiscard]] double log_mass(double younger, double older) const;
  /// The age with this share of the mass between the two below it.
  [[nodiscard]] double quantile(double share, double younger, double older) const;
};

/// A rooted tree with the tips t1, t2, ..., whose root is `height` from each. The rates are per age of the root.
[[nodiscard]] Tree draw_birth_death_tree(const BirthDeath& process, int tips, double height, Stream& stream);

}  // namespace codonbayes
