#pragma once

#include <span>
#include <string>
#include <vector>

#include "codonbayes/core/error.hpp"
#include "source.hpp"
#include "tree_parser.hpp"

namespace codonbayes {

[[nodiscard]] std::vector<std::string> tip_names(const Tree& tree);

/// Records a fault for each tip without a name of its own.
void check_tips(Source& source, const WrittenTree& written);

/// Gives tips their taxa, by name or else by PAML's numbers, and records a fault for each taxon that has no tip.
void match_tips(Source& source, WrittenTree& written, std::span<const std::string> taxa, Notices& notices);

/// Keeps an inner node's label if it is a name that no other node has, and otherwise makes one. This is done before
/// pruning, so that a node has one name in all genes that share a species tree.
void name_inner_nodes(Tree& tree);

/// The first node with several children: the root, unless the tree has spare parentheses around it.
[[nodiscard]] int first_split(const Tree& tree);

/// The tree that a Dataset promises: no tip without a taxon, no node with one child, and positive lengths or none.
[[nodiscard]] Tree prune(Source& source, const WrittenTree& written, Notices& notices);

}  // namespace codonbayes
