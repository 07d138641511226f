#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "calibration_entries.hpp"
#include "names.hpp"
#include "table.hpp"
#include "tables.hpp"
#include "tree_matching.hpp"
#include "words.hpp"

namespace codonbayes {
namespace {

enum Field : std::uint8_t { kTaxon1, kTaxon2, kNode, kLower, kUpper, kLowerTail, kUpperTail, kAge, kFields };
using CalibrationColumns = std::array<std::optional<std::size_t>, kFields>;

const std::vector<std::string>& keys_of(std::size_t field) {
  static const std::array<std::vector<std::string>, kFields> keys = {{{"taxon1"},
                                                                      {"taxon2"},
                                                                      {"nodename", "node"},
                                                                      {"lowerbound", "lower", "min", "minage"},
                                                                      {"upperbound", "upper", "max", "maxage"},
                                                                      {"lowertail"},
                                                                      {"uppertail"},
                                                                      {"age"}}};
  return keys[field];
}

constexpr std::string_view kLayout =
    "the columns Taxon1 Taxon2 LowerBound UpperBound, or NodeName LowerBound UpperBound";

bool is_header(const Row& row) {
  const auto has = [&](Field field) {
    return std::ranges::any_of(
        row, [&](const Cell& cell) { return std::ranges::count(keys_of(field), column_key(cell.text)) > 0; });
  };
  return (has(kLower) || has(kUpper)) && (has(kNode) || (has(kTaxon1) && has(kTaxon2)));
}

/// Other columns are the user's notes, unless they could be a bound or a tail under another name.
CalibrationColumns find_columns(Source& source, const Table& table) {
  CalibrationColumns columns;
  std::vector<std::string> absent;
  for (std::size_t field = 0; field < kFields; ++field) {
    columns[field] = table.column(keys_of(field));
    if (!columns[field] && field != kAge) absent.push_back(keys_of(field).front());
  }
  for (std::size_t column = 0; column < table.header().size(); ++column) {
    const auto& [name, place] = table.header()[column];
    if (name.empty() || std::ranges::count(columns, std::optional(column)) > 0) continue;
    if (!columns[kLower] || !columns[kUpper] || nearest_name(column_key(name), absent, 2) != nullptr) {
      source.fault(place, "unknown column " + shown(name),
                   fmt::format("use {}, with LowerTail and UpperTail if wanted", kLayout));
    }
  }
  return columns;
}

bool read_bounds(Source& source, const Table& table, const CalibrationColumns& columns, const Row& row,
                 CalibrationEntry& entry) {
  const std::size_t faults_before = source.fault_count();
  const auto given = [&](Field field) -> std::optional<double> {
    const auto& column = columns[field];
    const auto value = column ? table.number(row, *column, entry.label) : std::nullopt;
    return value && !std::isnan(*value) ? value : std::nullopt;
  };
  Calibration& bounds = entry.bounds;
  bounds.lower = given(kLower).value_or(bounds.lower);
  bounds.upper = given(kUpper).value_or(bounds.upper);
  bounds.lower_tail = given(kLowerTail);
  bounds.upper_tail = given(kUpperTail);
  check_bounds(source, entry);
  return source.fault_count() == faults_before;
}

class NodeFinder {
 public:
  NodeFinder(Source& source, const Tree& tree) : source_(source), tree_(tree) {
    for (int node = 0; node < tree.size(); ++node) {
      index_.emplace(tree.nodes[node].name, node);
      (tree.is_tip(node) ? tip_names_ : inner_names_).push_back(tree.nodes[node].name);
    }
  }

  std::optional<int> by_name(const Cell& cell) {
    const std::string name = canonical_name(cell.text);
    if (to_lower(name) == "root" && !index_.contains(name)) return first_split(tree_);
    return find(cell, false);
  }

  std::optional<int> by_pair(const Cell& first, const Cell& second) {
    const auto a = find(first, true);
    const auto b = find(second, true);
    if (!a || !b) return std::nullopt;
    if (*a == *b) {
      source_.fault(first.place, "both taxa of this row are " + shown(first.text),
                    "name two taxa whose last common ancestor is the node");
      return std::nullopt;
    }
    return common_ancestor(tree_, *a, *b);
  }

 private:
  std::optional<int> find(const Cell& cell, bool tip) {
    const std::string name = canonical_name(cell.text);
    const auto found = index_.find(name);
    if (found != index_.end() && tree_.is_tip(found->second) == tip) return found->second;
    source_.fault(cell.place,
                  fmt::format("{} is not {} of the tree{}", shown(name), tip ? "a tip" : "an inner node",
                              suggestion(source_, name, tip ? tip_names_ : inner_names_)),
                  "spell the name as the tree does, or delete the row");
    return std::nullopt;
  }

  Source& source_;
  const Tree& tree_;
  NameIndex index_;
  std::vector<std::string> tip_names_;
  std::vector<std::string> inner_names_;
};

/// Each lower bound must lie below every upper bound at or above its node.
void check_contradictions(Source& source, const Tree& tree, const std::vector<CalibrationEntry>& entries) {
  std::vector<const CalibrationEntry*> ceiling(tree.nodes.size());
  const auto lower_ceiling = [&](int node, const CalibrationEntry* entry) {
    if (entry != nullptr && (ceiling[node] == nullptr || entry->bounds.upper <= ceiling[node]->bounds.upper))
      ceiling[node] = entry;
  };
  for (const CalibrationEntry& entry : entries) lower_ceiling(entry.bounds.node, &entry);
  for (int node = 1; node < tree.size(); ++node) lower_ceiling(node, ceiling[tree.nodes[node].parent]);

  for (const CalibrationEntry& entry : entries) {
    const CalibrationEntry& other = *ceiling[entry.bounds.node];
    const bool same_node = other.bounds.node == entry.bounds.node;
    if (&entry == &other || entry.bounds.lower < other.bounds.upper) continue;
    source.fault(entry.place,
                 fmt::format("{} is at least {} old, but line {} makes {}, {}, at most {} old", entry.label,
                             entry.bounds.lower, source.is_full() ? 0 : source.locate(other.place).line,
                             same_node ? "the same node" : "an older node", other.label, other.bounds.upper),
                 "correct one of the two, and check where the tree is rooted");
  }
}

/// Rows for one node give it the tighter bound on each side.
std::vector<Calibration> move_to_pruned(const std::vector<CalibrationEntry>& entries, const Tree& whole,
                                        const Tree& pruned, Notices& notices) {
  NameIndex index;
  for (int node = 0; node < pruned.size(); ++node) index.emplace(pruned.nodes[node].name, node);
  std::map<int, Calibration> by_node;
  std::vector<std::string> lost;
  for (const CalibrationEntry& entry : entries) {
    const Calibration& bounds = entry.bounds;
    if (bounds.lower == 0 && std::isinf(bounds.upper)) continue;
    const auto node = index.find(whole.nodes[bounds.node].name);
    if (node == index.end()) {
      lost.push_back(entry.label);
      continue;
    }
    Calibration& kept = by_node.try_emplace(node->second, bounds).first->second;
    kept.node = node->second;
    if (bounds.lower > kept.lower) std::tie(kept.lower, kept.lower_tail) = std::tie(bounds.lower, bounds.lower_tail);
    if (bounds.upper < kept.upper) std::tie(kept.upper, kept.upper_tail) = std::tie(bounds.upper, bounds.upper_tail);
  }
  if (!lost.empty())
    notices.push_back(fmt::format("Ignored the calibrations of nodes that pruning removed: {}.", listed(lost)));
  std::vector<Calibration> calibrations;
  calibrations.reserve(by_node.size());
  for (const auto& [node, calibration] : by_node) calibrations.push_back(calibration);
  return calibrations;
}

}  // namespace

void check_bounds(Source& source, const CalibrationEntry& entry) {
  const Calibration& bounds = entry.bounds;
  if (bounds.lower > bounds.upper) {
    source.fault(
        entry.place,
        fmt::format("the lower bound {} of {} is above its upper bound {}", bounds.lower, entry.label, bounds.upper),
        "put the younger age first, and write inf for no upper bound");
  } else if (bounds.lower < 0 || std::isinf(bounds.lower) || bounds.upper <= 0) {
    source.fault(entry.place,
                 fmt::format("the bounds {} and {} of {} are not ages", bounds.lower, bounds.upper, entry.label),
                 "count ages back from the present, with 0 for no lower bound and inf for no upper bound");
  } else if (bounds.lower == bounds.upper) {
    source.fault(entry.place, fmt::format("both bounds of {} are {}", entry.label, bounds.lower),
                 "leave some room between them, however little");
  }
  for (const double tail : {bounds.lower_tail.value_or(0), bounds.upper_tail.value_or(0)}) {
    if (tail >= 0 && tail < 0.5) continue;
    source.fault(entry.place, fmt::format("a tail of {} is {}", entry.label, tail),
                 "give a probability of 0 or more and below 0.5, such as 0.025");
  }
}

std::vector<Calibration> settle_calibrations(Source& source, const std::vector<CalibrationEntry>& entries,
                                             const Tree& whole, const Tree& pruned, Notices& notices) {
  check_contradictions(source, whole, entries);
  return move_to_pruned(entries, whole, pruned, notices);
}

std::vector<Calibration> parse_calibrations(Source& source, const Tree& whole, const Tree& pruned, Notices& notices) {
  const Table table(source, Table::first_row(is_header), kLayout, notices);
  source.fail_if_over(table.rows().size(), kMaxCalibrations, "calibrations");
  const CalibrationColumns columns = find_columns(source, table);
  const bool by_pair = columns[kTaxon1] && columns[kTaxon2];

  NodeFinder finder(source, whole);
  std::vector<CalibrationEntry> entries;
  for (const Row& row : table.rows()) {
    if (!table.fits(row)) continue;
    const Cell first = Table::cell(row, columns[by_pair ? kTaxon1 : kNode].value_or(0));
    const Cell second = Table::cell(row, columns[kTaxon2].value_or(0));
    CalibrationEntry entry{
        {},
        by_pair ? fmt::format("the ancestor of {} and {}", shown(first.text), shown(second.text)) : shown(first.text),
        row.front().place};
    const bool valid = read_bounds(source, table, columns, row, entry);
    if (whole.nodes.empty()) continue;
    const auto node = by_pair ? finder.by_pair(first, second) : finder.by_name(first);
    if (!node || !valid) continue;
    entry.bounds.node = *node;
    entries.push_back(std::move(entry));
  }
  return settle_calibrations(source, entries, whole, pruned, notices);
}

}  // namespace codonbayes
