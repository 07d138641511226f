#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "codonbayes/core/error.hpp"

namespace codonbayes {

/// A line of a control file of PAML.
struct ControlSetting {
  std::string text;             ///< What follows `=`, without the comment.
  std::vector<double> numbers;  ///< The words at its start that are numbers.
  Location where;

  /// For a message.
  [[nodiscard]] std::string shown() const;
};

/// By name, as PAML spells it. Of two lines with one name the last counts.
using ControlFile = std::map<std::string, ControlSetting, std::less<>>;

/// For codeml, baseml or yn00. One InputError lists all lines that none of them would take.
[[nodiscard]] ControlFile read_control_file(const std::filesystem::path& path);

/// The highest mark of each tree of a file, or nothing if it cannot be read.
[[nodiscard]] std::vector<int> highest_marks(const std::filesystem::path& trees);

}  // namespace codonbayes
