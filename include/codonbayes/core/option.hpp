#pragma once

#include <functional>
#include <map>
#include <string>
#include <variant>

namespace codonbayes {

/// A flag, a whole number, a real number or a word.
using OptionValue = std::variant<bool, long, double, std::string>;

/// A choice that a model offers: `--NAME` on the command line, `NAME = ...` in a settings file.
struct Option {
  std::string name;
  OptionValue default_value;  ///< Also fixes the type.
  std::string help;
  double minimum = 0;  ///< Numbers outside [minimum, maximum] are refused.
  double maximum = 1e6;
};

/// A value of the right type for every option of a model.
using Settings = std::map<std::string, OptionValue, std::less<>>;

}  // namespace codonbayes
