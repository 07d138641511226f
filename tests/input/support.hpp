#pragma once

#include <gmock/gmock.h>

#include <map>
#include <string>

#include "codonbayes/input/load.hpp"

namespace codonbayes {

inline constexpr const char* kFasta =
    ">ant\nATGAAACCCGGT\n>bee\nATGAAGCCAGGT\n>cow\nATGAGACCCGGA\n>dog\nATGAAATCCGGC\n";
inline constexpr const char* kNewick = "((ant:1,bee:2):3,(cow:4,dog:5):6);";

/// Input files held in memory. An empty table is one that was not given.
struct Inputs {
  std::string alignment = kFasta;
  std::string tree = kNewick;
  std::string profiles = {};
  std::string traits = {};
  std::string calibrations = {};
  int genetic_code = 1;
  bool mask_stops = false;
  std::vector<std::string> outgroup = {};
  std::vector<Foreground> foregrounds = {};

  Dataset load(Notices& notices) const {
    const std::map<std::string, const std::string*> texts = {{"alignment", &alignment},
                                                             {"tree", &tree},
                                                             {"profiles", &profiles},
                                                             {"traits", &traits},
                                                             {"calibrations", &calibrations}};
    const auto if_given = [&](const std::string& name) { return texts.at(name)->empty() ? "" : name; };
    return load_dataset({.alignment = "alignment",
                         .tree = "tree",
                         .profiles = if_given("profiles"),
                         .traits = if_given("traits"),
                         .calibrations = if_given("calibrations"),
                         .genetic_code = genetic_code,
                         .mask_stops = mask_stops,
                         .outgroup = outgroup,
                         .foregrounds = foregrounds},
                        notices, [&](const std::filesystem::path& path) { return *texts.at(path.string()); });
  }

  [[nodiscard]] Dataset load() const {
    Notices ignored;
    return load(ignored);
  }

  /// The canonical text of one part, as it was read.
  [[nodiscard]] std::string read(const std::string& part) const { return to_texts(load()).at(part); }

  [[nodiscard]] std::string notices() const {
    Notices all;
    load(all);
    std::string text;
    for (const std::string& notice : all) text += notice + '\n';
    return text;
  }

  [[nodiscard]] std::string refusal() const;
};

/// The message of the InputError that `action` throws.
std::string refusal_of(const std::function<void()>& action);

/// Matches a text that holds all the parts.
template <typename... Parts>
auto says(const Parts&... parts) {
  return testing::AllOf(testing::HasSubstr(parts)...);
}

}  // namespace codonbayes
