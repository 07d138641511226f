#pragma once

#include <span>

#include "codonbayes/core/schema.hpp"
#include "codonbayes/summary/folder.hpp"

namespace codonbayes {

enum class SiteCells {
  kEstimates,  ///< Means over the states, with intervals for scalars.
  kExact,      ///< The values of the one state, at full precision.
};

/// Every table that a variable of the states or a constant names.
[[nodiscard]] Files site_tables(const Schema& schema, std::span<const Values* const> states, SiteCells cells);

}  // namespace codonbayes
