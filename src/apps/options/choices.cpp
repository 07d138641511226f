#include "choices.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdint>

#include "codonbayes/input/nearest_name.hpp"

namespace codonbayes {
namespace {

/// Takes a number off the front of the text.
template <typename Number>
std::optional<Number> take_number(std::string_view& text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || !std::isfinite(number)) return std::nullopt;
  text.remove_prefix(end - text.data());
  return number;
}

template <typename Number>
std::optional<Number> parse_number(std::string_view text) {
  const auto number = take_number<Number>(text);
  return text.empty() ? number : std::nullopt;
}

std::optional<double> parse_duration(std::string_view text) {
  constexpr auto kUnits = std::to_array<std::pair<std::string_view, double>>(
      {{"ms", 1e-3}, {"s", 1}, {"min", 60}, {"m", 60}, {"h", 3600}, {"d", 86400}});
  if (const auto seconds = parse_number<double>(text)) return seconds;
  double seconds = 0;
  do {
    const auto number = take_number<double>(text);
    const auto* unit = std::ranges::find_if(kUnits, [&](const auto& one) { return text.starts_with(one.first); });
    if (!number || *number < 0 || unit == kUnits.end()) return std::nullopt;
    seconds += *number * unit->second;
    text.remove_prefix(unit->first.size());
  } while (!text.empty());
  return seconds;
}

std::optional<double> number_in(const OptionSpec& spec, const Located<OptionValue>& given) {
  if (const auto* whole = std::get_if<long>(&given.value)) return static_cast<double>(*whole);
  if (const auto* real = std::get_if<double>(&given.value)) return *real;
  const auto* text = std::get_if<std::string>(&given.value);
  if (text != nullptr && spec.kind == Kind::kDuration) return parse_duration(*text);
  return text != nullptr && !given.from_file() ? parse_number<double>(*text) : std::nullopt;
}

std::optional<bool> flag_in(const Located<OptionValue>& given) {
  if (const auto* flag = std::get_if<bool>(&given.value)) return *flag;
  const auto* text = std::get_if<std::string>(&given.value);
  if (text == nullptr || given.from_file() || (*text != "true" && *text != "false")) return std::nullopt;
  return *text == "true";
}

[[noreturn]] void refuse(const OptionSpec& spec, const Located<OptionValue>& given, std::string_view wanted) {
  std::string shown = std::visit([](const auto& value) { return fmt::format("{}", value); }, given.value);
  if (std::holds_alternative<std::string>(given.value)) {
    shown = fmt::format(fmt::runtime(given.from_file() ? "the text \"{}\"" : "'{}'"), shown);
  }
  throw InputError(given.where, fmt::format("{} cannot be {}", spec.name, shown), fmt::format("give {}", wanted));
}

}  // namespace

OptionSpec spec_of(const Option& option) {
  constexpr std::array kKindOfAlternative{Kind::kFlag, Kind::kWhole, Kind::kReal, Kind::kWord};
  const Kind kind = kKindOfAlternative.at(option.default_value.index());
  const std::string shown =
      std::visit([](const auto& value) { return fmt::format("{}", value); }, option.default_value);
  const bool off = shown.empty() || shown == "false";
  std::string help = off ? option.help : fmt::format("{} [{}]", option.help, shown);
  if (!help.empty()) help.front() = static_cast<char>(std::toupper(help.front()));
  return {option.name, kind, help, option.minimum, option.maximum};
}

OptionValue checked_value(const OptionSpec& spec, const Located<OptionValue>& given) {
  const auto* text = std::get_if<std::string>(&given.value);
  const auto number = number_in(spec, given);
  const bool in_range = number && *number >= spec.minimum && *number <= spec.maximum;
  const bool quoted = text != nullptr && given.from_file();
  const std::string range =
      fmt::format("from {:g} to {:g}{}", spec.minimum, spec.maximum, quoted ? ", without quotes" : "");
  switch (spec.kind) {
    case Kind::kFlag:
      if (const auto flag = flag_in(given)) return *flag;
      refuse(spec, given, "true or false, without quotes");
    case Kind::kWhole:
      if (in_range && *number == std::floor(*number)) return static_cast<long>(*number);
      refuse(spec, given, "a whole number " + range);
    case Kind::kReal:
      if (in_range) return *number;
      refuse(spec, given, "a number " + range);
    case Kind::kDuration:
      if (in_range) return *number;
      refuse(spec, given, "a time such as 90s, 45m, 23h, 2d or 1h30m");
    case Kind::kSeed:
      // TOML's integers end at 2^63 - 1, so a settings file has to quote a higher seed.
      if (const auto seed = text != nullptr ? parse_number<std::uint64_t>(*text) : std::nullopt) {
        return static_cast<long>(*seed);
      }
      if (std::holds_alternative<long>(given.value) && *number >= 0) return given.value;
      refuse(spec, given, "a whole number from 0 to 2^64 - 1");
    case Kind::kPath:
      if (text != nullptr && !text->empty()) return *text;
      refuse(spec, given, given.from_file() ? "a path in quotes" : "a path");
    case Kind::kTaxaOrFlag:
      if (const auto flag = flag_in(given)) return *flag;
      [[fallthrough]];
    case Kind::kTaxa:
      if (text != nullptr && std::ranges::count(split_at_commas(*text), "") == 0) return *text;
      refuse(spec, given, given.from_file() ? "names in quotes, as in \"ant,bee\"" : "names, as in ant,bee");
    case Kind::kWord:
      break;
  }
  if (text == nullptr) refuse(spec, given, "text in quotes");
  return *text;
}

std::vector<std::string> split_at_commas(std::string_view text) {
  std::vector<std::string> parts;
  boost::split(parts, text, [](char letter) { return letter == ','; });
  for (auto& part : parts) boost::trim(part);
  return parts;
}

void Choices::fill_from(Choices weaker) {
  options.merge(weaker.options);
  fixed.merge(weaker.fixed);
}

void add_fixed_value(std::string_view assignment, Choices& choices) {
  const Location where{"--set"};
  const std::size_t equals = assignment.find('=');
  std::string name = boost::trim_copy(std::string(assignment.substr(0, equals)));
  if (equals == std::string_view::npos || name.empty()) {
    throw InputError(where, fmt::format("'{}' is not NAME=VALUE", assignment),
                     "write it as in --set nucleotide_frequencies=.1,.2,.3,.4, without spaces");
  }
  std::ranges::replace(name, '-', '_');

  std::vector<double> values;
  for (const auto& word : split_at_commas(assignment.substr(equals + 1))) {
    const auto value = parse_number<double>(word);
    if (!value) {
      throw InputError(where,
                       fmt::format("value {} of {} is '{}', which is not a number", values.size() + 1, name, word),
                       "give numbers with a decimal point, separated by commas");
    }
    values.push_back(*value);
  }
  if (!choices.fixed.emplace(name, Located<std::vector<double>>{values, where}).second) {
    throw InputError(where, fmt::format("{} is set twice", name), "leave one out");
  }
}

std::string nearest_or(std::string_view unknown, std::span<const std::string> known, std::string otherwise) {
  const std::string* nearest = nearest_name(unknown, known, /*max_edits=*/1 + unknown.size() / 3);
  return nearest != nullptr ? fmt::format("did you mean '{}'?", *nearest) : std::move(otherwise);
}

}  // namespace codonbayes
