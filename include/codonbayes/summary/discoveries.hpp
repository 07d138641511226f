#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace codonbayes {

inline constexpr double kDefaultFdr = 0.05;

struct Discovery {
  std::size_t site;
  double rate;  ///< The mean of 1 - p over this site and those before it.
};

/// The longest list, by falling probability and then by site, whose Bayesian false-discovery rate is at most `rate`.
[[nodiscard]] std::vector<Discovery> discoveries(std::span<const double> probabilities, double rate);

/// The listed rows of a table of sites, each with its `fdr`. `rows` are its heading and sites, without line ends.
[[nodiscard]] std::string discovery_table(std::span<const Discovery> list, std::span<const std::string> rows);

/// A line that says what the file lists. `values` are those of the column by which the list is ordered.
[[nodiscard]] std::string discoveries_in_words(std::span<const Discovery> list, double rate, std::string_view file,
                                               std::string_view column, std::span<const double> values);

}  // namespace codonbayes
