#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "codonbayes/core/error.hpp"

namespace codonbayes {

struct EquivalentCommand {
  std::vector<std::string> words;  ///< After the program's name, and without the output.
  std::string output;
  Notices notices;
};

/// The command that does what a control file of codeml, baseml or yn00 asks. One InputError names every setting that
/// cannot be honoured.
[[nodiscard]] EquivalentCommand equivalent_command(const std::filesystem::path& control_file);

}  // namespace codonbayes
