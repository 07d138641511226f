#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace codonbayes {

/// A posterior mean with its standard deviation and its central 95% interval.
struct Estimate {
  double mean;
  double sd;
  double lower;
  double upper;
};

/// All NaN without draws, or if one is NaN.
[[nodiscard]] Estimate estimate_from(std::vector<double> draws);

/// Eight digits, or `NA`.
[[nodiscard]] std::string rounded(double value);

/// The three cells of a mean and its interval, each after a tab, and their headings.
[[nodiscard]] std::string interval_cells(const Estimate& estimate);
[[nodiscard]] std::string interval_headings(std::string_view name);

}  // namespace codonbayes
