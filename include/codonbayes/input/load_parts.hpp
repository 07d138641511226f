#pragma once

#include <vector>

#include "codonbayes/input/load.hpp"

namespace codonbayes {

/// No tree is read, and the dataset has none.
[[nodiscard]] Dataset load_alignment_alone(const InputFiles& files, Notices& notices);

/// For a file of one or more trees. `trees` gets them all, each as `load_dataset` would give it; the dataset has the
/// first.
[[nodiscard]] Dataset load_with_all_trees(const InputFiles& files, std::vector<Tree>& trees, Notices& notices);

/// `load_tree_alone` for texts that are not on disk.
[[nodiscard]] Dataset load_tree_alone(const InputFiles& files, std::optional<std::size_t> sites, Notices& notices,
                                      const TextReader& read_text);

}  // namespace codonbayes
