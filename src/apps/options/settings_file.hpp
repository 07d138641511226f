#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "choices.hpp"

namespace codonbayes {

struct SettingsFile {
  Choices general;
  std::map<std::string, Choices> by_model;  ///< From the tables that are named after a model.
};

/// The folder of the settings, examples and scripts that come with the program.
[[nodiscard]] std::filesystem::path supplied_folder();

/// The file itself or, for a bare name such as `bayescode`, the one of that name that comes with the program.
[[nodiscard]] std::filesystem::path find_settings_file(const std::string& name);

/// Reads a TOML file. Options come back under their names in `known`, with their values not yet checked. Throws
/// InputError if the file is not TOML, and adds a fault for each entry that has no meaning.
[[nodiscard]] SettingsFile read_settings_file(const std::filesystem::path& path, std::span<const OptionSpec> known,
                                              std::span<const std::string> models, std::vector<Fault>& faults);

/// The same for a text that is not on disk.
[[nodiscard]] SettingsFile read_settings_text(std::string_view text, const std::filesystem::path& path,
                                              std::span<const OptionSpec> known, std::span<const std::string> models,
                                              std::vector<Fault>& faults);

}  // namespace codonbayes
