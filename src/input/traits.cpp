#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <unordered_set>

#include "names.hpp"
#include "table.hpp"
#include "tables.hpp"
#include "words.hpp"

namespace codonbayes {
namespace {

bool has_number(const Row& row) {
  return std::ranges::any_of(row, [](const Cell& cell) { return is_number(cell.text); });
}

bool could_be_header(const Row& row) {
  return !has_number(row) &&
         std::any_of(row.begin() + 1, row.end(), [](const Cell& cell) { return !is_missing(cell.text); });
}

/// Traits have no fixed names, so the header is the last row of words above the data.
std::optional<std::size_t> find_header(std::span<const Row> rows, const NameIndex& taxa) {
  const auto is_taxon = [&](const Cell& cell) { return taxa.contains(canonical_name(cell.text)); };
  const auto first = std::ranges::find_if(rows, could_be_header);
  if (first == rows.end()) return std::nullopt;
  const auto is_data = [&](const Row& row) { return row.size() > 1 && std::ranges::any_of(row, is_taxon); };
  if (std::any_of(rows.begin(), first, is_data)) return std::nullopt;
  auto data = std::find_if(first + 1, rows.end(), is_data);
  if (data == rows.end()) data = std::find_if(first, rows.end(), has_number);
  if (data == rows.end()) return std::nullopt;

  std::optional<std::size_t> header;
  for (auto row = first; row != data; ++row) {
    if (!could_be_header(*row)) continue;
    // A comment or a row of units, which has nothing above the taxa, may lie between the header and the data.
    const bool is_aside = row->front().text.empty() || row->front().text.starts_with('#');
    const bool follows_header = header && !rows[*header].front().text.starts_with('#') &&
                                (row->front().text.starts_with('#') || rows[*header].size() >= row->size());
    if (!is_aside || !follows_header) header = row - rows.begin();
  }
  return header;
}

/// The first, unless another has more of the taxa.
std::size_t find_taxon_column(const Table& table, const NameIndex& taxa) {
  std::vector<std::size_t> matches(table.header().size());
  for (const Row& row : table.rows()) {
    for (std::size_t column = 0; column < std::min(row.size(), matches.size()); ++column) {
      matches[column] += taxa.count(canonical_name(row[column].text));
    }
  }
  return std::ranges::max_element(matches) - matches.begin();
}

/// Notes, such as a source or a family's name. A number with a slip in it still starts as a number does.
bool holds_only_words(const Table& table, std::size_t column) {
  bool any_word = false;
  for (const Row& row : table.rows()) {
    const std::string text = Table::cell(row, column).text;
    if (is_missing(text)) continue;
    if (is_number(text) || text.find_first_of("0123456789") <= 2) return false;
    any_word = true;
  }
  return any_word;
}

/// R and pandas write row numbers in an unnamed first column.
std::vector<std::size_t> find_trait_columns(Source& source, const Table& table, std::size_t taxon_column,
                                            Notices& notices) {
  source.fail_if_over(table.header().size() - 1, kMaxTraits, "traits");
  source.fail_if_over(table.header().size() * table.rows().size(), kMaxTableCells, "cells in the table");
  const bool has_numbers = std::ranges::any_of(table.rows(), has_number);
  std::vector<std::size_t> columns;
  std::unordered_set<std::string> names;
  for (std::size_t column = 0; column < table.header().size(); ++column) {
    const auto& [name, place] = table.header()[column];
    if (column == taxon_column || (column == 0 && name.empty())) continue;
    if (name.empty()) {
      if (std::ranges::all_of(table.rows(), [&](const Row& row) { return Table::cell(row, column).text.empty(); }))
        continue;
      source.fail(place, fmt::format("column {} has values but no name", column + 1),
                  "name it, and put one separator between cells");
    }
    if (has_numbers && holds_only_words(table, column)) {
      notices.push_back(fmt::format("Ignored the column {} of the traits, which holds words.", shown(name)));
      continue;
    }
    check_name(source, name, place);
    if (!names.insert(canonical_name(name)).second)
      source.fault(place, "duplicate column " + shown(name), "give each trait a name of its own");
    columns.push_back(column);
  }
  return columns;
}

/// A spare row is usually another species. One letter away from a taxon that has no row, it is a slip.
void report_unmatched(Source& source, const std::vector<std::string>& spare, const std::vector<std::string>& lacking,
                      Notices& notices) {
  constexpr std::size_t kMostComparisons = 10'000'000;
  for (std::size_t i = 0; i < lacking.size() && i * spare.size() < kMostComparisons; ++i) {
    if (const std::string* near = nearest_name(lacking[i], spare, 1)) {
      source.fault({}, fmt::format("{} has no row, and the row {} has no sequence", shown(lacking[i]), shown(*near)),
                   "correct the spelling, or delete the row if it is another taxon");
    }
  }
  if (!spare.empty())
    notices.push_back(fmt::format("Ignored the traits of taxa that are not in the data: {}.", listed(spare)));
  if (!lacking.empty())
    notices.push_back(fmt::format("All traits are missing for taxa that have no row: {}.", listed(lacking)));
}

void drop_empty_traits(Source& source, std::vector<Trait>& traits, Notices& notices) {
  std::erase_if(traits, [&](const Trait& trait) {
    const bool empty = std::ranges::all_of(trait.values, [](double value) { return std::isnan(value); });
    if (empty)
      notices.push_back(fmt::format("Dropped the trait {}, which has no value for any taxon.", shown(trait.name)));
    return empty;
  });
  if (traits.empty() && source.fault_count() == 0) {
    source.fault({}, "the table has no value for any taxon of the data",
                 "name the taxa in the first column as the tree does");
  }
}

}  // namespace

std::vector<Trait> parse_traits(Source& source, std::span<const std::string> taxa, Notices& notices) {
  const NameIndex index = index_names(taxa);
  const Table table(
      source, [&](std::span<const Row> rows) { return find_header(rows, index); },
      "a row that names the column of taxa and then each trait", notices);
  const std::size_t taxon_column = find_taxon_column(table, index);
  const std::vector<std::size_t> columns = find_trait_columns(source, table, taxon_column, notices);
  source.fail_if_over(columns.size() * taxa.size(), kMaxTableCells, "values of traits");
  std::vector<Trait> traits;
  traits.reserve(columns.size());
  for (const std::size_t column : columns) {
    traits.push_back({table.header()[column].text, std::vector(taxa.size(), std::numeric_limits<double>::quiet_NaN())});
  }

  std::unordered_set<std::string> seen;
  std::vector<std::string> spare;
  for (const Row& row : table.rows()) {
    const std::string name = canonical_name(Table::cell(row, taxon_column).text);
    if (name.empty()) {
      if (has_number(row))
        source.fault(row.front().place, "this row has values but no taxon", "name its taxon, or delete it");
      continue;
    }
    const auto taxon = index.find(name);
    const bool is_new = seen.insert(name).second;
    if (taxon == index.end() && !taxa.empty()) {
      if (is_new) spare.push_back(name);
      continue;
    }
    if (!is_new) source.fault(row.front().place, "duplicate row for " + shown(name), "keep one row for each taxon");
    if (!table.fits(row)) continue;
    for (std::size_t trait = 0; trait < traits.size(); ++trait) {
      const double value = table.number(row, columns[trait], shown(name)).value_or(0);
      if (std::isinf(value)) {
        source.fault(row[columns[trait]].place,
                     fmt::format("{} of {} is infinite", shown(traits[trait].name), shown(name)),
                     "write NA for a missing value");
      }
      if (taxon != index.end()) traits[trait].values[taxon->second] = value;
    }
  }
  if (taxa.empty()) return {};

  std::vector<std::string> lacking;
  std::ranges::copy_if(taxa, std::back_inserter(lacking),
                       [&](const std::string& taxon) { return !seen.contains(taxon); });
  report_unmatched(source, spare, lacking, notices);
  drop_empty_traits(source, traits, notices);
  return traits;
}

}  // namespace codonbayes
