// The three ways in which people keep partitions: a table, RAxML's lines, and the character sets of NEXUS.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "names.hpp"
#include "nexus.hpp"
#include "partitions.hpp"
#include "table.hpp"
#include "words.hpp"

namespace codonbayes {
namespace {

using Ranges = std::vector<WrittenRange>;
/// By name in lower case.
using NamedRanges = std::map<std::string, Ranges>;

/// Reads `7`, `1-300`, `2-300\3`, `301-.` and the names of `sets`, up to a character of `ends`.
Ranges read_range_list(Scanner& scanner, const std::string& name, std::string_view ends, const NamedRanges& sets,
                       const char* limit = nullptr) {
  constexpr std::string_view kDelimiters = "-\\/,;:";
  const auto goes_on = [&] { return scanner.peek() != Scanner::kEnd && (!limit || scanner.rest().data() < limit); };
  const auto position = [&](std::string_view word) {
    const auto count = parse_count(word);
    if (!count || *count == 0) {
      scanner.source().fail(word, fmt::format("{} is not a column of {}, nor a set", shown(word), shown(name)),
                            "write columns from 1, as in 1-300 or 3-300\\3");
    }
    return *count;
  };
  Ranges ranges;
  while (goes_on() && ends.find(scanner.peek()) == std::string_view::npos) {
    if (scanner.accept(',') || scanner.accept(';')) continue;
    Scanner ahead = scanner;
    if (const auto set = sets.find(to_lower(ahead.word(",;").text())); set != sets.end()) {
      ranges.insert(ranges.end(), set->second.begin(), set->second.end());
      scanner = ahead;
    } else {
      const std::string_view first = scanner.word(kDelimiters).written;
      WrittenRange range{name, position(first), position(first), 1, first};
      if (scanner.accept('-')) {
        const std::string_view last = scanner.word(kDelimiters).written;
        range.last = last == "." ? WrittenRange::kToTheEnd : position(last);
      }
      if (scanner.accept('\\') || scanner.accept('/')) range.step = position(scanner.word(kDelimiters).written);
      ranges.push_back(range);
    }
    scanner.source().fail_if_over(ranges.size(), kMaxTableRows, "ranges");
  }
  return ranges;
}

void append_as(const std::string& name, const Ranges& ranges, Ranges& all) {
  for (const WrittenRange& range : ranges) all.emplace_back(range).partition = name;
}

/// Lines such as `DNA, gene1 = 1-300, 601-900`. The model before the name is not read.
Ranges read_raxml_ranges(Source& source) {
  Ranges all;
  Scanner scanner(source);
  std::string_view text = source.text();
  for (std::string_view line = trim(take_line(text)); !line.empty(); line = trim(take_line(text))) {
    if (line.starts_with('#') || line.starts_with("```")) continue;
    const std::size_t equals = line.rfind('=');
    if (equals == std::string_view::npos && all.empty()) continue;  // A title.
    if (equals == std::string_view::npos)
      source.fail(line, "this line has no =", "write each partition on one line, as in DNA, gene1 = 1-300");
    std::string_view name = line.substr(0, equals);
    name = trim(name.substr(name.rfind(',') + 1));
    if (to_lower(name).starts_with("charset ")) name.remove_prefix(name.find(' '));
    scanner.move_to(line.substr(equals + 1));
    const Ranges ranges = read_range_list(scanner, canonical_name(name), "#", {}, line.data() + line.size());
    if (ranges.empty()) source.fail(line, shown(name) + " has no columns", "give them, as in gene1 = 1-300");
    append_as(canonical_name(name), ranges, all);
    source.fail_if_over(all.size(), kMaxTableRows, "ranges");
  }
  return all;
}

/// All character sets, unless PAUP's CHARPARTITION or MrBayes's PARTITION chooses among them.
class NexusSets {
 public:
  void read(const std::string& command, Scanner& scanner) {
    if (command == "set") return read_choice(scanner);
    if (command != "charset" && command != "charpartition" && command != "partition") return;
    const bool starred = scanner.accept('*');
    const Word name = scanner.word(";=");
    if (!scanner.accept('='))
      scanner.source().fail(scanner.rest(), "an = should follow the name", "write it as in CHARSET gene1 = 1-300;");
    const std::string key = to_lower(name.text());
    if (command == "charset") {
      const std::string own = canonical_name(name.text());
      Ranges ranges;
      append_as(own, read_range_list(scanner, own, ";", sets_), ranges);
      all_.insert(all_.end(), ranges.begin(), ranges.end());
      scanner.source().fail_if_over(all_.size(), kMaxTableRows, "ranges");
      sets_[key] = std::move(ranges);
    } else {
      if (starred) chosen_ = key;
      schemes_[key] = read_scheme(scanner, command == "charpartition");
    }
  }

  Ranges result(Source& source) && {
    if (schemes_.contains(chosen_)) return std::move(schemes_.at(chosen_));
    if (schemes_.size() > 1) {
      source.fail({}, fmt::format("the file divides the columns in {} ways", schemes_.size()),
                  "keep one, or choose it as in CHARPARTITION * name or SET PARTITION = name");
    }
    return std::move(schemes_.empty() ? all_ : schemes_.begin()->second);
  }

 private:
  void read_choice(Scanner& scanner) {
    for (Word key = scanner.word(";="); scanner.accept('='); key = scanner.word(";=")) {
      const std::string value = to_lower(scanner.word(";").text());
      if (to_lower(key.written) == "partition") chosen_ = value;
    }
  }

  /// `first: set1, second: 301-600` if `labelled`, and otherwise `2: set1, 301-600`.
  Ranges read_scheme(Scanner& scanner, bool labelled) {
    Ranges scheme;
    std::size_t subsets = 0;
    do {
      std::string name = std::to_string(++subsets);
      if (labelled || subsets == 1) {
        const Word label = scanner.word(":;");
        if (!scanner.accept(':'))
          scanner.source().fail(scanner.rest(), "a : should come here", "write it as in first: set1, second: set2");
        if (labelled) name = canonical_name(label.text());
      }
      Scanner ahead = scanner;
      const Word first = ahead.word(",;");
      // IQ-TREE labels a set by its model, so the set's own name is the better one.
      const bool is_one_set = sets_.contains(to_lower(first.text())) && (ahead.peek() == ',' || ahead.peek() == ';');
      if (is_one_set) name = canonical_name(first.text());
      if (std::ranges::count(scheme, name, &WrittenRange::partition) > 0) name += fmt::format("_{}", subsets);
      append_as(name, read_range_list(scanner, name, ",;", sets_), scheme);
      scanner.source().fail_if_over(scheme.size(), kMaxTableRows, "ranges");
      scanner.source().fail_if_over(subsets, kMaxPartitions, "partitions");
    } while (scanner.accept(','));
    return scheme;
  }

  NamedRanges sets_;
  NamedRanges schemes_;
  Ranges all_;
  std::string chosen_;
};

/// R writes 1e+05 and pandas 300.0, but 1.000 could be a thousand.
std::optional<std::size_t> whole_number_in(const std::string& cell) {
  if (cell.find_first_of("eE") == std::string::npos && !cell.ends_with(".0")) return parse_count(cell);
  const double value = parse_real(cell).value_or(-1);
  if (!(value >= 0 && value <= 1e15) || value != std::floor(value)) return std::nullopt;
  return static_cast<std::size_t>(value);
}

Ranges read_table_ranges(Source& source, Notices& notices) {
  using Keys = std::vector<std::string>;
  const Keys firsts{"first", "start", "from", "begin"};
  const Keys lasts{"last", "end", "to", "stop"};
  const auto is_header = [&](const Row& row) {
    const auto has = [&](const Keys& keys) {
      return std::ranges::any_of(row, [&](const Cell& one) { return std::ranges::count(keys, column_key(one.text)); });
    };
    return has(firsts) && has(lasts);
  };
  const Table table(source, Table::first_row(is_header),
                    "the columns partition, first and last, or write lines such as DNA, gene1 = 1-300", notices);
  const std::size_t first = table.column(firsts).value_or(0);
  const std::size_t last = table.column(lasts).value_or(0);
  const auto step = table.column(Keys{"step", "stride", "every"});
  const std::size_t name = table.column(Keys{"partition", "name", "gene", "locus", "charset"}).value_or(0);
  if (name == first || name == last)
    source.fail(table.header().front().place, "no column names the partitions", "add one, headed partition");

  Ranges ranges;
  for (const Row& row : table.rows()) {
    if (!table.fits(row)) continue;
    const auto count = [&](std::size_t column) {
      const Cell cell = Table::cell(row, column);
      const auto value = whole_number_in(cell.text);
      if (!value || *value == 0) {
        source.fail(cell.place, fmt::format("{} cannot be {}", shown(table.header()[column].text), shown(cell.text)),
                    "give a whole number from 1 up, with no thousands mark");
      }
      return *value;
    };
    const bool has_step = step && !is_missing(Table::cell(row, *step).text);
    ranges.push_back({canonical_name(Table::cell(row, name).text), count(first), count(last),
                      has_step ? count(*step) : 1, row.front().place});
  }
  source.throw_faults();
  return ranges;
}

}  // namespace

std::vector<WrittenRange> parse_ranges(Source& source, Notices& notices) {
  source.fail_if_empty();
  Ranges ranges;
  if (is_nexus(source)) {
    NexusSets sets;
    for_each_command(source, [&](const std::string& /*block*/, const std::string& command, Scanner& scanner) {
      sets.read(command, scanner);
    });
    ranges = std::move(sets).result(source);
  } else {
    const std::size_t equals = source.text().rfind('=');
    const std::string_view after = equals == std::string_view::npos ? "" : trim(source.text().substr(equals + 1));
    const bool has_lines = !after.empty() && is_digit(after.front()) && after.find('\t') == std::string_view::npos;
    ranges = has_lines ? read_raxml_ranges(source) : read_table_ranges(source, notices);
  }
  if (ranges.empty()) source.fail({}, "the file defines no partition", "add some, as in CHARSET gene1 = 1-300;");
  return ranges;
}

}  // namespace codonbayes
