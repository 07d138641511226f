#pragma once

#include <string>
#include <string_view>

namespace codonbayes {

/// The name with an underscore for each space or control character. Names that agree in this form are the same name.
[[nodiscard]] std::string with_underscores(std::string_view name);

/// A name as one word of Newick or NEXUS: in single quotes unless it holds only letters, digits, `_` and `.`.
[[nodiscard]] std::string newick_name(std::string_view name);

/// A user's text as one cell of a tab-separated table. Text that a spreadsheet would run as a formula gets a leading
/// apostrophe, and text with a tab, a quote or a line end goes in double quotes. Not for numbers.
[[nodiscard]] std::string tsv_cell(std::string_view text);

}  // namespace codonbayes
