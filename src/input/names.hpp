#pragma once

#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

#include "codonbayes/input/nearest_name.hpp"
#include "source.hpp"

namespace codonbayes {

/// From a name to the first position that has it.
using NameIndex = std::unordered_map<std::string, int>;
[[nodiscard]] NameIndex index_names(std::span<const std::string> names);

/// Trimmed, with a plain space for each control character.
[[nodiscard]] std::string tidy(std::string_view text);
/// The form in which a taxon or node is matched and kept: tidy, with underscores for spaces.
[[nodiscard]] std::string canonical_name(std::string_view written);
/// Records a fault for a name that is not UTF-8, and fails for one that is too long.
void check_name(Source& source, std::string_view name, std::string_view place);

/// "; the nearest name is 'X'", or nothing if no candidate is at all like it.
[[nodiscard]] std::string suggestion(std::string_view name, std::span<const std::string> candidates);
/// Nothing if the source has no room for the fault.
[[nodiscard]] std::string suggestion(const Source& source, std::string_view name,
                                     std::span<const std::string> candidates);

}  // namespace codonbayes
