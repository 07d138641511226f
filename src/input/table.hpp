#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "codonbayes/core/error.hpp"
#include "source.hpp"

namespace codonbayes {

struct Cell {
  std::string text;  ///< Unquoted and tidy.
  std::string_view place;
};
using Row = std::vector<Cell>;

/// The rows that have any text, without their empty last cells. A space as separator stands for any run of blanks.
[[nodiscard]] std::vector<Row> split_rows(Source& source, char separator);

/// A column's name in lower case without spaces or punctuation, so that `Lower bound` is `LowerBound`.
[[nodiscard]] std::string column_key(std::string_view name);
[[nodiscard]] bool is_missing(std::string_view cell);
/// With either decimal mark.
[[nodiscard]] bool is_number(std::string_view cell);

/// A table as a spreadsheet or a person saves it.
class Table {
 public:
  using HeaderFinder = std::function<std::optional<std::size_t>(std::span<const Row>)>;

  /// Splits at the first of tab, semicolon, comma and blanks under which the header is found. `layout` describes the
  /// header to a user whose table has none.
  Table(Source& source, const HeaderFinder& find_header, std::string_view layout, Notices& notices);
  /// Finds the first row that `is_header` accepts.
  [[nodiscard]] static HeaderFinder first_row(std::function<bool(const Row&)> is_header);

  [[nodiscard]] const Row& header() const { return header_; }
  [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }
  /// The column with one of these keys. Several are a fault.
  [[nodiscard]] std::optional<std::size_t> column(std::span<const std::string> keys) const;
  /// An empty cell past the row's end.
  [[nodiscard]] static Cell cell(const Row& row, std::size_t column);
  /// Whether a row's cells can be matched to the columns. If not, this records a fault.
  [[nodiscard]] bool fits(const Row& row) const;
  /// NaN for a missing value. For text that is no number, this records a fault about `owner` and returns nothing.
  [[nodiscard]] std::optional<double> number(const Row& row, std::size_t column, std::string_view owner) const;

 private:
  enum class Comma : std::uint8_t { kDecimal, kBesidePoints, kMaybeThousands };
  [[nodiscard]] Comma meaning_of_commas() const;

  Source& source_;
  char separator_ = '\t';
  Row header_;
  std::vector<Row> rows_;
  Comma comma_ = Comma::kDecimal;
};

}  // namespace codonbayes
