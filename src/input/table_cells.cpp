#include <boost/spirit/home/x3/auxiliary.hpp>
#include <boost/spirit/home/x3/char.hpp>
#include <boost/spirit/home/x3/core.hpp>
#include <boost/spirit/home/x3/operator.hpp>
#include <boost/spirit/home/x3/string.hpp>

#include "names.hpp"
#include "scanner.hpp"
#include "table.hpp"
#include "words.hpp"

namespace codonbayes {
namespace {

/// Undoes the apostrophe with which spreadsheets, and `tsv_cell`, keep text from being a formula.
std::string without_guard(std::string text) {
  if (text.starts_with('\'') && text.find_first_of("=+-@") == 1) text.erase(0, 1);
  return text;
}

/// Counts before anything is stored, so that a refusal takes no memory.
void check_size(Source& source, char separator) {
  std::size_t lines = 0;
  std::size_t cells = 0;
  char previous = '\n';
  for (const char c : source.text()) {
    lines += c == '\n' ? 1 : 0;
    cells += (separator == ' ' ? is_space(previous) && !is_space(c) : c == separator || c == '\n') ? 1 : 0;
    previous = c;
  }
  source.fail_if_over(lines, kMaxTableRows, "lines in the table");
  source.fail_if_over(cells, kMaxTableCells, "cells in the table");
}

}  // namespace

std::vector<Row> split_rows(Source& source, char separator) {
  check_size(source, separator);
  namespace x3 = boost::spirit::x3;
  // The grammar of RFC 4180, except that a quote which does not enclose its cell is an ordinary character.
  const char other_separator = separator == ' ' ? '\t' : separator;
  const auto padding = *(x3::lit(' ') | x3::lit(separator == '\t' ? ' ' : '\t'));
  const auto between = x3::lit(separator) | x3::lit(other_separator);
  const auto cell_end = between | x3::lit('\n') | x3::eoi;
  const auto quoted_cell =
      x3::lit('"') >> *(x3::lit("\"\"") | ~x3::char_('"')) >> x3::lit('"') >> &(cell_end | (padding >> cell_end));
  const auto bare_cell = *(x3::char_ - cell_end);

  std::vector<Row> rows;
  const char* next = source.text().data();
  const char* const end = next + source.text().size();
  while (next != end) {
    Row row;
    do {
      x3::parse(next, end, padding);
      const char* const start = next;
      const bool quoted = x3::parse(next, end, quoted_cell);
      if (!quoted) x3::parse(next = start, end, bare_cell);
      const std::string_view place(start, next);
      row.push_back({without_guard(tidy(Word{place, quoted}.text())), place});
      if (separator != ' ') x3::parse(next, end, padding);
    } while (x3::parse(next, end, between));
    x3::parse(next, end, x3::lit('\n'));

    while (!row.empty() && row.back().text.empty()) row.pop_back();
    if (!row.empty()) rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace codonbayes
