#pragma once

#include <filesystem>
#include <string_view>

namespace codonbayes {

/// Writes a whole file and syncs it. Returns 0 or the error's number.
[[nodiscard]] int write_durably(const std::filesystem::path& path, std::string_view bytes);

/// Whether the error is a full disk or quota.
[[nodiscard]] bool is_lack_of_room(int error);

/// Throws std::system_error, naming `path`.
[[noreturn]] void fail_to_write(const std::filesystem::path& path, int error);

}  // namespace codonbayes
