#pragma once

#include <array>
#include <cmath>

#include "codonbayes/data/genetic_code.hpp"

namespace codonbayes {

/// The differences between two sequences at one kind of site.
struct SiteDifferences {
  double sites = 0;
  double transitions = 0;
  double transversions = 0;
  std::array<double, kNucleotides> bases{};  ///< Their frequencies, on any scale.
};

/// It is not finite if the sites are saturated, or if there are none.
struct NucleotideDistance {
  double value = NAN;
  double error = NAN;
  double kappa = NAN;  ///< As HKY85 defines it.
};

[[nodiscard]] NucleotideDistance jc69_distance(const SiteDifferences& seen);
[[nodiscard]] NucleotideDistance k80_distance(const SiteDifferences& seen);

/// Whether there are purines and pyrimidines, and both kinds of one of them.
[[nodiscard]] bool has_bases_for_f84(const SiteDifferences& seen);
[[nodiscard]] NucleotideDistance f84_distance(const SiteDifferences& seen);

}  // namespace codonbayes
