#pragma once

#include <span>
#include <string>
#include <vector>

#include "codonbayes/input/load.hpp"
#include "tree_parser.hpp"

// What `--outgroup` and `--foreground` do to the whole tree, before it is pruned.
namespace codonbayes {

/// The tips that an option names. Empty, with a fault for each name that is no tip's, unless all are found.
[[nodiscard]] std::vector<int> find_tips(const Tree& tree, std::span<const std::string> names, const char* option,
                                         std::vector<Fault>& faults);

/// Puts the root in the middle of the branch that has the outgroup on one side and all other taxa with a sequence on
/// the other, unless it is on that branch already. A former root may be left with one child, for pruning to splice.
void root_on_outgroup(WrittenTree& written, std::span<const std::string> outgroup, Notices& notices,
                      std::vector<Fault>& faults);

/// Returns the class of each foreground; 0 for one that has a fault.
[[nodiscard]] std::vector<int> mark_foregrounds(Tree& tree, std::span<const Foreground> foregrounds,
                                                std::vector<Fault>& faults);

void check_foregrounds_remain(const Tree& pruned, std::span<const Foreground> foregrounds, std::span<const int> classes,
                              std::vector<Fault>& faults);

}  // namespace codonbayes
