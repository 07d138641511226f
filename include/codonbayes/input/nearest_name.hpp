#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace codonbayes {

/// The candidate that is the fewest edits from `name`, whatever the letter case. Null if all need over `max_edits`.
[[nodiscard]] const std::string* nearest_name(std::string_view name, std::span<const std::string> candidates,
                                              std::size_t max_edits);

}  // namespace codonbayes
