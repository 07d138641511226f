#pragma once

#include <cstddef>
#include <string_view>

#include "codonbayes/core/error.hpp"
#include "codonbayes/data/alignment.hpp"

namespace codonbayes {

/// The row of the sequence that a user named at `where`. Throws InputError, with the nearest name, if there is none.
[[nodiscard]] std::size_t find_taxon(const Alignment& alignment, std::string_view name, const Location& where);

}  // namespace codonbayes
