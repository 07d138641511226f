#include "words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace codonbayes {
namespace {

template <typename Number>
std::optional<Number> parse_all(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

std::string_view take(std::string_view& text, std::size_t size) {
  const std::string_view taken = text.substr(0, size);
  text.remove_prefix(taken.size());
  return taken;
}

}  // namespace

std::string to_lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = to_lower(c);
  return lower;
}

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view take_line(std::string_view& text) {
  while (!text.empty()) {
    const std::string_view line = take(text, text.find('\n'));
    take(text, 1);
    if (!trim(line).empty()) return line;
  }
  return text;
}

std::string_view take_word(std::string_view& text) {
  take(text, std::ranges::find_if_not(text, is_space) - text.begin());
  return take(text, std::ranges::find_if(text, is_space) - text.begin());
}

std::optional<std::size_t> parse_count(std::string_view text) { return parse_all<std::size_t>(text); }

std::optional<double> parse_real(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  return parse_all<double>(text);
}

std::string shown(std::string_view text) {
  constexpr std::size_t kLongest = 120;
  std::string visible(text.substr(0, kLongest));
  std::ranges::replace_if(visible, is_space, ' ');
  return fmt::format("'{}{}'", visible, text.size() > kLongest ? "..." : "");
}

std::string listed(std::span<const std::string> items) {
  const std::size_t named = std::min<std::size_t>(items.size(), 10);
  std::string text = fmt::format("{}", fmt::join(items.first(named), ", "));
  if (named < items.size()) text += fmt::format(" and {} more", items.size() - named);
  return text;
}

std::string counted(std::size_t count, std::string_view one, std::string_view many) {
  if (count == 1) return fmt::format("1 {}", one);
  return many.empty() ? fmt::format("{} {}s", count, one) : fmt::format("{} {}", count, many);
}

}  // namespace codonbayes
