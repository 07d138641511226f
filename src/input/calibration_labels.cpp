// MCMCTree's notation: 'B(min,max,tail,tail)', 'L(min,offset,scale,tail)', 'U(max,tail)', '>min', '<max', '>min<max'.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "calibration_entries.hpp"
#include "words.hpp"

namespace codonbayes {
namespace {

using LabelNumbers = std::vector<double>;

/// The word before the first bracket. Labels have underscores for their spaces.
std::string kind_of_label(std::string_view label) {
  const std::size_t bracket = label.find_first_of("({");
  if (bracket == std::string_view::npos) return "";
  std::string_view word = label.substr(0, bracket);
  while (word.ends_with('_')) word.remove_suffix(1);
  return to_lower(word.substr(word.find_last_of('_') + 1));
}

/// None unless all between the separators are numbers.
LabelNumbers numbers_of_label(std::string_view text, char separator) {
  LabelNumbers numbers;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    const auto number = parse_real(text.substr(start, end - start));
    if (!number || std::isnan(*number)) return {};
    numbers.push_back(*number);
    start = end + 1;
  }
  return numbers;
}

std::optional<Calibration> read_inequalities(std::string_view text) {
  const bool lower_first = text.front() == '>';
  LabelNumbers numbers = numbers_of_label(text.substr(1), lower_first ? '<' : '>');
  if (numbers.empty() || numbers.size() > 2) return std::nullopt;
  if (numbers.size() == 1) numbers.push_back(lower_first ? INFINITY : 0);
  return Calibration{.lower = numbers[lower_first ? 0 : 1], .upper = numbers[lower_first ? 1 : 0]};
}

std::optional<Calibration> read_bracketed(Source& source, const CalibrationEntry& entry, std::string_view text) {
  if (text.find_first_of("({") != 1 || !(text.ends_with(')') || text.ends_with('}'))) return std::nullopt;
  const LabelNumbers numbers = numbers_of_label(text.substr(2, text.size() - 3), ',');
  const auto at = [&](std::size_t place) {
    return place < numbers.size() ? std::optional(numbers[place]) : std::nullopt;
  };
  const char kind = to_lower(text.front());
  if (numbers.size() < (kind == 'b' ? 2U : 1U) || numbers.size() > (kind == 'u' ? 2U : 4U)) return std::nullopt;
  if (kind == 'b')
    return Calibration{.lower = numbers[0], .upper = numbers[1], .lower_tail = at(2), .upper_tail = at(3)};
  if (kind == 'u') return Calibration{.upper = numbers[0], .upper_tail = at(1)};
  if (at(1).value_or(0.1) != 0.1 || at(2).value_or(1) != 1) {
    source.fault(entry.place, fmt::format("{} gives a lower bound an offset or a scale of its own", entry.label),
                 "write 0.1 and 1 for them, and set those of all lower bounds with --calibration-offset and "
                 "--calibration-spread; or give two bounds, as in 'B(0.06,0.08)'");
  }
  return Calibration{.lower = numbers[0], .lower_tail = at(3)};
}

}  // namespace

bool is_calibration_label(std::string_view label) {
  constexpr std::array<std::string_view, 7> kKinds{"b", "l", "u", "g", "sn", "st", "s2n"};
  return label.starts_with('@') || label.find_first_of("<>") != std::string_view::npos ||
         std::ranges::count(kKinds, kind_of_label(label)) > 0;
}

std::vector<CalibrationEntry> take_calibration_labels(Source& source, WrittenTree& written) {
  std::vector<CalibrationEntry> entries;
  for (int node = 0; node < written.tree.size(); ++node) {
    if (written.tree.is_tip(node) || !is_calibration_label(written.tree.nodes[node].name)) continue;
    std::string text = std::exchange(written.tree.nodes[node].name, "");
    const std::string kind = kind_of_label(text);
    std::erase(text, '_');
    CalibrationEntry entry{{}, shown(text), written.places[node]};
    if (const double age = text.front() == '@' ? parse_real(text.substr(1)).value_or(0) : 0;
        age > 0 && std::isfinite(age)) {
      entry.bounds = {node, age, age};  // A known age, as baseml and codeml write it.
      entries.push_back(std::move(entry));
      continue;
    }
    const std::size_t faults_before = source.fault_count();
    const bool is_bounds = kind == "b" || kind == "l" || kind == "u";
    std::optional<Calibration> bounds;
    if (is_bounds) bounds = read_bracketed(source, entry, text);
    if (text.front() == '>' || text.front() == '<') bounds = read_inequalities(text);
    if (!bounds) {
      const bool is_other_kind = !kind.empty() && !is_bounds;
      source.fault(entry.place,
                   fmt::format(fmt::runtime(is_other_kind ? "{} is a kind of calibration that is not supported"
                                                          : "the calibration {} cannot be read"),
                               entry.label),
                   "give bounds alone in the label, as in 'B(0.06,0.08)', 'L(0.06)', 'U(0.08)' or '>0.06<0.08'");
      continue;
    }
    entry.bounds = *bounds;
    entry.bounds.node = node;
    check_bounds(source, entry);
    if (source.fault_count() == faults_before) entries.push_back(std::move(entry));
  }
  return entries;
}

}  // namespace codonbayes
