#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "codonbayes/core/error.hpp"
#include "codonbayes/core/run.hpp"
#include "codonbayes/data/dataset.hpp"

namespace codonbayes {

/// A class of branches: the one above the last common ancestor of some taxa and, for a clade, all below it.
struct Foreground {
  std::vector<std::string> taxa;
  bool clade = false;

  bool operator==(const Foreground&) const = default;
};

/// An empty path is a file that was not given.
struct InputFiles {
  std::filesystem::path alignment = {};
  std::filesystem::path tree = {};
  std::filesystem::path profiles = {};
  std::filesystem::path traits = {};
  std::filesystem::path calibrations = {};
  std::filesystem::path partitions = {};
  std::filesystem::path matrix = {};
  std::optional<Alphabet> alphabet = Alphabet::kCodon;  ///< None: nucleotides or amino acids, as the letters show.
  int genetic_code = 1;
  bool mask_stops = false;
  std::vector<std::string> outgroup = {};    ///< If there is one, the tree is rooted on its stem.
  std::vector<Foreground> foregrounds = {};  ///< Found once the tree is rooted, and numbered after its own marks.
};

/// Reads the files and matches them to each other. One InputError lists the faults of all files.
[[nodiscard]] Dataset load_dataset(const InputFiles& files, Notices& notices);

/// The same for texts that are not on disk. `read_text` stands in for `read_text_file`.
using TextReader = std::function<std::string(const std::filesystem::path&)>;
[[nodiscard]] Dataset load_dataset(const InputFiles& files, Notices& notices, const TextReader& read_text);

/// For simulation: no alignment is read, and every codon of the tree's tips is missing. The number of sites, if not
/// given, is that of the profiles.
[[nodiscard]] Dataset load_tree_alone(const InputFiles& files, std::optional<std::size_t> sites, Notices& notices);

/// A canonical text for each part of a dataset (`alignment`, `tree`, `genetic_code`, `profiles`, ...).
[[nodiscard]] AnalysisTexts to_texts(const Dataset& data);
/// Gives back exactly the dataset that `to_texts` was given. Other entries are ignored.
[[nodiscard]] Dataset from_texts(const AnalysisTexts& texts);

}  // namespace codonbayes
