#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace codonbayes {

/// Control characters count as white space.
[[nodiscard]] constexpr bool is_space(char c) { return static_cast<unsigned char>(c) <= ' '; }
[[nodiscard]] constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
[[nodiscard]] constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
[[nodiscard]] constexpr char to_upper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c; }

[[nodiscard]] std::string to_lower(std::string_view text);
[[nodiscard]] std::string_view trim(std::string_view text);
/// Each takes its part off the front of `text`. Both give an empty view only at the end: blank lines are passed over.
std::string_view take_line(std::string_view& text);
std::string_view take_word(std::string_view& text);

/// The whole text must be the number. `inf` and `nan` are real numbers here.
[[nodiscard]] std::optional<std::size_t> parse_count(std::string_view text);
[[nodiscard]] std::optional<double> parse_real(std::string_view text);

/// A user's text for a message: in quotes, cut if long, and with no character that a terminal would obey.
[[nodiscard]] std::string shown(std::string_view text);
/// The first few, and how many more there are.
[[nodiscard]] std::string listed(std::span<const std::string> items);
/// "1 site", "2 sites".
[[nodiscard]] std::string counted(std::size_t count, std::string_view one, std::string_view many = {});

}  // namespace codonbayes
