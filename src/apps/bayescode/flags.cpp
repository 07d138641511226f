#include "flags.hpp"

#include <fmt/format.h>
#include <tclap/CmdLine.h>

#include <algorithm>
#include <deque>
#include <filesystem>

namespace codonbayes::bayescode {
namespace {

/// TCLAP's arguments for a list of flags. It keeps pointers to them, so they must not move.
class TclapFlags {
 public:
  explicit TclapFlags(TCLAP::CmdLine& line) : line_(line) {}

  void add(const OptionSpec& spec) {
    const std::string letter(spec.letter == 0 ? 0 : 1, spec.letter);
    if (spec.kind == Kind::kFlag) {
      switches_.emplace_back(letter, spec.name, spec.help, line_);
    } else {
      values_.emplace_back(letter, spec.name, spec.help, false, "", spec.placeholder, line_);
    }
  }

  [[nodiscard]] std::optional<std::string> text_of(const std::string& name) const {
    for (const auto& flag : switches_) {
      if (flag.getName() == name && flag.isSet()) return "true";
    }
    for (const auto& flag : values_) {
      if (flag.getName() == name && flag.isSet()) return flag.getValue();
    }
    return std::nullopt;
  }

 private:
  TCLAP::CmdLine& line_;
  std::deque<TCLAP::SwitchArg> switches_;
  std::deque<TCLAP::ValueArg<std::string>> values_;
};

/// TCLAP takes whatever it does not know for a chain's name.
std::string only_name(const Usage& usage, const std::vector<std::string>& unclaimed) {
  const std::string see_help = fmt::format("see {} --help", usage.program);
  std::vector<std::string> known;
  for (const OptionSpec& spec : usage.flags) known.push_back("--" + spec.name);
  for (const std::string& word : unclaimed) {
    if (!word.starts_with('-')) continue;
    const bool has_equals = std::ranges::count(known, word.substr(0, word.find('='))) > 0;
    throw InputError({word}, usage.program + " has no such flag",
                     has_equals ? "put a space between a flag and its value" : nearest_or(word, known, see_help));
  }
  if (unclaimed.size() > 1) {
    throw InputError({usage.program}, fmt::format("there are several names: '{}'", fmt::join(unclaimed, "', '")),
                     "name one chain; " + see_help);
  }
  if (unclaimed.empty() || !std::filesystem::path(unclaimed[0]).has_filename())
    throw InputError({usage.program}, "the chain has no name", "end the command with one, such as run1; " + see_help);
  return unclaimed[0];
}

}  // namespace

std::optional<Call> parse_call(const Usage& usage, std::vector<std::string> words) {
  TCLAP::CmdLine line(usage.help, ' ', "CodonBayes " CODONBAYES_VERSION);
  line.setExceptionHandling(false);
  TclapFlags flags(line);
  // Its help starts with the last flag that was added.
  for (auto [spec, instead] : usage.unsupported) {
    spec.help = "Not supported: " + instead;
    flags.add(spec);
  }
  std::for_each(usage.flags.rbegin(), usage.flags.rend(), [&](const OptionSpec& spec) { flags.add(spec); });
  TCLAP::UnlabeledMultiArg<std::string> names("chain_name", "What the names of the chain's files start with", false,
                                              "NAME", line);
  try {
    line.parse(words);
  } catch (const TCLAP::ExitException&) {
    return std::nullopt;
  } catch (const TCLAP::ArgException& error) {
    throw InputError({usage.program}, fmt::format("{} ({})", error.error(), error.argId()),
                     fmt::format("see {} --help", usage.program));
  }

  for (const auto& [spec, instead] : usage.unsupported) {
    if (flags.text_of(spec.name))
      throw InputError({"--" + spec.name}, "CodonBayes does not support this flag", instead);
  }
  Call call{usage.program, only_name(usage, names.getValue()), {}};
  for (const OptionSpec& spec : usage.flags) {
    const std::optional<std::string> text = flags.text_of(spec.name);
    // BayesCode's scripts pass the word Null for a file that they do without.
    if (!text || (spec.kind == Kind::kPath && *text == "Null")) continue;
    Located<OptionValue> given{*text, {"--" + spec.name}};
    given.value = checked_value(spec, given);
    call.flags.options.emplace(spec.name, std::move(given));
  }
  return call;
}

}  // namespace codonbayes::bayescode
