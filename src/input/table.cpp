#include "table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <limits>

#include "words.hpp"

namespace codonbayes {
namespace {

std::optional<double> parse_cell(std::string_view cell) {
  constexpr std::string_view kTypographicMinus = "\xE2\x88\x92";
  std::string plain(cell);
  if (plain.starts_with(kTypographicMinus)) plain.replace(0, kTypographicMinus.size(), 1, '-');
  std::ranges::replace(plain, ',', '.');
  return parse_real(plain);
}

/// Such as `1,234` or `1.234`, but not `0,234` or `1,23`.
bool could_be_thousands(std::string_view number) {
  const std::size_t first = number.find_first_of("0123456789");
  const std::size_t mark = number.find_first_of(".,");
  return first < mark && mark - first <= 3 && number[first] != '0' && number.size() - mark == 4;
}

bool is_comment(const Row& row) {
  const std::string& first = row.front().text;
  return first == "#" || first.starts_with("# ") ||
         (row.size() == 1 && (first.starts_with('#') || first.starts_with("```")));
}

}  // namespace

std::string column_key(std::string_view name) {
  std::string key = to_lower(name);
  std::erase_if(key, [](char c) { return !is_digit(c) && (c < 'a' || c > 'z'); });
  return key;
}

bool is_missing(std::string_view cell) {
  constexpr std::array<std::string_view, 10> kMarks = {"",     "na",   "nan",  "-nan", "n/a",
                                                       "#n/a", "null", "none", "?",    "-"};
  return cell.size() <= 4 && std::ranges::count(kMarks, to_lower(cell)) > 0;
}

bool is_number(std::string_view cell) { return !is_missing(cell) && parse_cell(cell); }

Table::Table(Source& source, const HeaderFinder& find_header, std::string_view layout, Notices& notices)
    : source_(source) {
  source.fail_if_empty();
  for (const char separator : {'\t', ';', ',', ' '}) {
    if (separator != ' ' && source.text().find(separator) == std::string_view::npos) continue;
    std::vector<Row> rows = split_rows(source, separator);
    const std::optional<std::size_t> header = find_header(rows);
    if (!header) continue;

    separator_ = separator;
    header_ = std::move(rows[*header]);
    if (separator == ' ' && header_.front().text == "#") header_.erase(header_.begin());
    if (*header > 0)
      notices.push_back(fmt::format("Skipped {} above the header of {}.", counted(*header, "row"), source.name()));
    rows.erase(rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(*header) + 1);
    std::erase_if(rows, is_comment);
    if (rows.empty())
      source.fail(header_.front().place, "the table has no rows below its header", "add them, or leave the table out");
    rows_ = std::move(rows);
    comma_ = meaning_of_commas();
    return;
  }
  source.fail({}, "found no header row with data below it", fmt::format("start the table with {}", layout));
}

Table::HeaderFinder Table::first_row(std::function<bool(const Row&)> is_header) {
  return [accepts = std::move(is_header)](std::span<const Row> rows) -> std::optional<std::size_t> {
    const auto found = std::ranges::find_if(rows, accepts);
    if (found == rows.end()) return std::nullopt;
    return found - rows.begin();
  };
}

Table::Comma Table::meaning_of_commas() const {
  bool decimal = separator_ == ';';  // Spreadsheets write semicolons where the comma is the decimal mark.
  bool points = false;
  bool thousands = false;
  for (const Row& row : rows_) {
    for (const Cell& cell : row) {
      const std::size_t mark = cell.text.find_first_of(".,");
      if (mark == std::string::npos || !is_number(cell.text)) continue;
      points |= cell.text[mark] == '.';
      thousands |= could_be_thousands(cell.text);
      decimal |= cell.text[mark] == ',' && !could_be_thousands(cell.text);
    }
  }
  if (points && thousands) return Comma::kBesidePoints;
  return decimal ? Comma::kDecimal : Comma::kMaybeThousands;
}

std::optional<std::size_t> Table::column(std::span<const std::string> keys) const {
  std::optional<std::size_t> found;
  for (std::size_t i = 0; i < header_.size(); ++i) {
    if (std::ranges::count(keys, column_key(header_[i].text)) == 0) continue;
    if (found) source_.fault(header_[i].place, "duplicate column " + shown(header_[i].text), "keep one of them");
    found = i;
  }
  return found;
}

Cell Table::cell(const Row& row, std::size_t column) {
  return column < row.size() ? row[column] : Cell{"", row.back().place};
}

bool Table::fits(const Row& row) const {
  // Between blanks an empty cell leaves no trace, so a short row could lack any of its cells.
  if (row.size() == header_.size() || (row.size() < header_.size() && separator_ != ' ')) return true;
  source_.fault(row.front().place,
                fmt::format("the row of {} has {}, but the header has {}", shown(row.front().text),
                            counted(row.size(), "cell"), header_.size()),
                separator_ == ' ' ? "write NA for a missing value, and an underscore for a space in a name"
                                  : "name every column in the header, and write decimals with a point");
  return false;
}

std::optional<double> Table::number(const Row& row, std::size_t column, std::string_view owner) const {
  const auto [text, place] = cell(row, column);
  if (is_missing(text)) return std::numeric_limits<double>::quiet_NaN();
  const auto value = parse_cell(text);
  if (value && (comma_ == Comma::kDecimal || text.find(',') == std::string::npos)) return value;

  std::string_view problem = "is not a number";
  if (value)
    problem = comma_ == Comma::kBesidePoints ? "has a comma, while other numbers have a point"
                                             : "has a comma that could mark decimals or thousands";
  source_.fault(place,
                fmt::format("{} of {} is {}, which {}", shown(header_[column].text), owner, shown(text), problem),
                "write a plain number, as in 1234.5, with no unit or thousands mark");
  return std::nullopt;
}

}  // namespace codonbayes
