#pragma once

#include <optional>
#include <string>
#include <vector>

#include "apps/options/choices.hpp"

namespace codonbayes::bayescode {

/// A flag of BayesCode's that has no counterpart here.
struct UnsupportedFlag {
  OptionSpec spec;
  std::string instead;
};

struct Usage {
  std::string program;
  std::string help;
  std::vector<OptionSpec> flags;
  std::vector<UnsupportedFlag> unsupported = {};
};

/// The chain's name, and the flags that were given, with checked values.
struct Call {
  std::string program;
  std::string chain;
  Choices flags;
};

/// Nothing if it has printed help or the version instead. Throws InputError.
[[nodiscard]] std::optional<Call> parse_call(const Usage& usage, std::vector<std::string> words);

}  // namespace codonbayes::bayescode
