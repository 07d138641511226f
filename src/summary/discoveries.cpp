#include "codonbayes/summary/discoveries.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "estimate.hpp"

namespace codonbayes {

std::vector<Discovery> discoveries(std::span<const double> probabilities, double rate) {
  constexpr double kRounding = 1e-12;  // In binary, 1 - 0.95 is above 0.05.
  std::vector<Discovery> list;
  for (std::size_t site = 0; site < probabilities.size(); ++site) {
    if (!std::isnan(probabilities[site])) list.push_back({site, 0});
  }
  std::ranges::stable_sort(list, std::greater(), [&](const Discovery& one) { return probabilities[one.site]; });
  double expected_false = 0;
  for (std::size_t rank = 0; rank < list.size(); ++rank) {
    expected_false += 1 - probabilities[list[rank].site];
    list[rank].rate = expected_false / static_cast<double>(rank + 1);
    if (list[rank].rate > rate + kRounding) list.resize(rank);
  }
  return list;
}

std::string discovery_table(std::span<const Discovery> list, std::span<const std::string> rows) {
  std::string table = rows.front() + "\tfdr\n";
  for (const Discovery& one : list) table += rows[one.site + 1] + '\t' + rounded(one.rate) + '\n';
  return table;
}

std::string discoveries_in_words(std::span<const Discovery> list, double rate, std::string_view file,
                                 std::string_view column, std::span<const double> values) {
  return fmt::format("At a false-discovery rate of {:g}, {} lists {} of {} sites{}.\n", rate, file, list.size(),
                     values.size(),
                     list.empty() ? "" : fmt::format(", down to {} = {:.3f}", column, values[list.back().site]));
}

}  // namespace codonbayes
