#pragma once

#include <span>

#include "codonbayes/core/schema.hpp"
#include "codonbayes/summary/folder.hpp"
#include "estimate.hpp"

namespace codonbayes {

/// Every table that a variable of the states or a constant names.
[[nodiscard]] Files site_tables(const Schema& schema, std::span<const Values* const> states, Cells cells);

}  // namespace codonbayes
