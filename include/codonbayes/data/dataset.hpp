#pragma once

#include <array>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "codonbayes/data/alignment.hpp"
#include "codonbayes/data/genetic_code.hpp"
#include "codonbayes/data/tree.hpp"

namespace codonbayes {

/// Positive values that sum to 1, in the order of `kAminoAcidLetters`.
using Profile = std::array<double, kAminoAcids>;

struct Trait {
  std::string name;
  std::vector<double> values;  ///< One for each taxon of the alignment; NaN where it is missing.
};

/// Bounds on the age of an inner node. A lower bound of 0 and an infinite upper bound are no bounds.
struct Calibration {
  int node = 0;
  double lower = 0;
  double upper = std::numeric_limits<double>::infinity();
  std::optional<double> lower_tail = {};  ///< The probability below the lower bound, if the user gave one.
  std::optional<double> upper_tail = {};

  bool operator==(const Calibration&) const = default;
};

/// Sites that may have rates and parameters of their own, such as a gene or a codon position.
struct Partition {
  std::string name;
  std::vector<std::size_t> sites;  ///< From 0, in order.

  bool operator==(const Partition&) const = default;
};

/// An empirical model of amino acids, in the order of `kAminoAcidLetters`.
struct AminoAcidMatrix {
  std::vector<double> exchangeabilities;  ///< The lower triangle, row by row.
  std::vector<double> frequencies;

  bool operator==(const AminoAcidMatrix&) const = default;
};

/// Inputs that agree with each other.
struct Dataset {
  GeneticCode code;
  Alignment alignment;
  /// Its tips are the alignment's taxa, at least two. No node has a single child, and every node has a name of its own.
  /// Either all branches have lengths, which are positive, or none has.
  Tree tree;
  std::vector<Profile> profiles = {};  ///< Measured preferences: one for each site, or none.
  std::vector<Trait> traits = {};
  std::vector<Calibration> calibrations = {};  ///< In the order of their nodes, at most one each.
  std::vector<Partition> partitions = {};      ///< Each site is in exactly one, unless there are none.
  std::optional<AminoAcidMatrix> matrix = {};
};

}  // namespace codonbayes
