#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "codonbayes/core/error.hpp"
#include "codonbayes/core/option.hpp"

namespace codonbayes {

enum class Kind {
  kFlag,        ///< A bool.
  kWhole,       ///< A long.
  kReal,        ///< A double.
  kWord,        ///< A string.
  kPath,        ///< A string. In a settings file it is relative to that file.
  kDuration,    ///< A double, in seconds; written as `90s` or `1h30m`.
  kSeed,        ///< A long that holds the bits of an unsigned number.
  kTaxa,        ///< A string of names separated by commas.
  kTaxaOrFlag,  ///< The same or, given without a value, a bool.
};

/// An option, described once for the command line, its help and settings files.
struct OptionSpec {
  std::string name;
  Kind kind;
  std::string help;
  double minimum = 0;
  double maximum = 1e15;
  std::string placeholder = {};  ///< For help, where the kind's own would not do.
  char letter = 0;               ///< Its short form.
  bool repeats = false;
};

[[nodiscard]] OptionSpec spec_of(const Option& option);

/// A value and where the user wrote it.
template <typename Value>
struct Located {
  Value value;
  Location where;

  [[nodiscard]] bool from_file() const { return where.line > 0; }
};

/// What the user chose, by the names of options and of fixed parameters.
struct Choices {
  /// Until they are checked, all values from the command line are strings.
  std::map<std::string, Located<OptionValue>, std::less<>> options;
  std::map<std::string, Located<std::vector<double>>, std::less<>> fixed;
  /// Each use of an option that can be repeated, in the order of the command line. `options` has one of each name.
  std::vector<std::pair<std::string, Located<OptionValue>>> repeated;

  [[nodiscard]] bool has(std::string_view name) const { return options.contains(name); }
  [[nodiscard]] bool flag(std::string_view name) const { return get<bool>(name).value_or(false); }

  template <typename Value>
  [[nodiscard]] std::optional<Value> get(std::string_view name) const {
    const auto found = options.find(name);
    return found == options.end() ? std::nullopt : std::optional(std::get<Value>(found->second.value));
  }

  /// Adds the choices of `weaker` that are not made here.
  void fill_from(Choices weaker);
};

/// The value as the type of its kind. Throws InputError for another type, or for a number out of range.
[[nodiscard]] OptionValue checked_value(const OptionSpec& spec, const Located<OptionValue>& given);

/// The parts, trimmed.
[[nodiscard]] std::vector<std::string> split_at_commas(std::string_view text);

/// Reads `NAME=V[,V...]`, as `--set` takes it, into `choices`.
void add_fixed_value(std::string_view assignment, Choices& choices);

/// `did you mean 'NAME'?` for the nearest of `known`, or `otherwise` if none is near.
[[nodiscard]] std::string nearest_or(std::string_view unknown, std::span<const std::string> known,
                                     std::string otherwise);

}  // namespace codonbayes
