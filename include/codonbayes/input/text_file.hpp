#pragma once

#include <filesystem>
#include <string>

namespace codonbayes {

/// The text of a file or pipe, gzipped or not, without its byte-order mark and with `\n` for every line end.
/// Throws InputError if it is unreadable, damaged, binary or past the limits.
[[nodiscard]] std::string read_text_file(const std::filesystem::path& path);

}  // namespace codonbayes
