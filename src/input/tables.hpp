#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "codonbayes/core/error.hpp"
#include "codonbayes/data/dataset.hpp"
#include "source.hpp"

// The kinds of table. When the file that a table refers to has faults, the table is given no sites, taxa or
// tree, and is checked on its own.
namespace codonbayes {

[[nodiscard]] std::vector<Profile> parse_profiles(Source& source, std::optional<std::size_t> sites, Notices& notices);

[[nodiscard]] std::vector<Trait> parse_traits(Source& source, std::span<const std::string> taxa, Notices& notices);

/// In the layout of PAML's `.dat` files. The frequencies are as written, so their sum is only near 1.
[[nodiscard]] AminoAcidMatrix parse_matrix(Source& source);

/// Rows refer to the `whole` tree as the user knows it, and the result to the `pruned` one. Both have all nodes named.
[[nodiscard]] std::vector<Calibration> parse_calibrations(Source& source, const Tree& whole, const Tree& pruned,
                                                          Notices& notices);

}  // namespace codonbayes
