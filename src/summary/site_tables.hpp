#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "codonbayes/core/schema.hpp"
#include "codonbayes/summary/summary.hpp"
#include "estimate.hpp"

namespace codonbayes {

struct SiteTables {
  Files files;
  std::string findings;  ///< A line for each list of discoveries.
};

/// Every table that a variable of the states or a constant names and, among estimates, a list of discoveries for each
/// probability.
[[nodiscard]] SiteTables site_tables(const Schema& schema, std::span<const Values* const> states, Cells cells,
                                     const SummaryOptions& options = {});

/// The heading and then a row for each site, without line ends. `cells` gives what follows a site's name and its place
/// in the reference, if there is one.
[[nodiscard]] std::vector<std::string> site_rows(const Dimension& sites, const Reference& reference,
                                                 const std::string& headings,
                                                 const std::function<std::string(std::size_t site)>& cells);

[[nodiscard]] std::string table_of(std::span<const std::string> rows);

}  // namespace codonbayes
