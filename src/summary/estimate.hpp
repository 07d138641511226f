#pragma once

#include <string>
#include <vector>

namespace codonbayes {

/// A posterior mean with its standard deviation and its central 95% interval.
struct Estimate {
  double mean;
  double sd;
  double lower;
  double upper;
  double above_zero;  ///< The share of the draws.
};

/// For each variable of the draws, those of its elements.
using DrawEstimates = std::vector<std::vector<Estimate>>;

enum class Cells {
  kEstimates,  ///< Means, with intervals for scalars.
  kExact,      ///< The values of one state, at full precision.
};

/// All NaN without draws, or if one is NaN.
[[nodiscard]] Estimate estimate_from(std::vector<double> draws);

/// Eight digits, or `NA`.
[[nodiscard]] std::string rounded(double value);

/// The three cells of a mean and its interval, each after a tab.
[[nodiscard]] std::string interval_cells(const Estimate& estimate);
/// The headings of a scalar's cells, each after a tab.
[[nodiscard]] std::string headings_of(const std::string& name, Cells cells);

}  // namespace codonbayes
