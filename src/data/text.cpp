#include "codonbayes/data/text.hpp"

#include <algorithm>

namespace codonbayes {
namespace {

std::string enclose(std::string_view text, char quote) {
  std::string result(1, quote);
  for (const char c : text) result.append(c == quote ? 2 : 1, c);
  return result + quote;
}

bool is_plain(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == '.';
}

}  // namespace

std::string with_underscores(std::string_view name) {
  std::string result(name);
  std::ranges::replace_if(
      result, [](unsigned char c) { return c <= ' ' || c == 0x7f; }, '_');
  return result;
}

std::string newick_name(std::string_view name) {
  return std::ranges::all_of(name, is_plain) ? std::string(name) : enclose(name, '\'');
}

std::string tsv_cell(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  const bool formula = first != std::string_view::npos && text.find_first_of("=+-@") == first;
  std::string cell = formula ? "'" : "";
  cell += text;
  // R's read.table takes an apostrophe for a quote and # for a comment, except inside double quotes.
  return cell.find_first_of("\t\r\n\"'#") == std::string::npos ? cell : enclose(cell, '"');
}

}  // namespace codonbayes
