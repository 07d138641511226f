#pragma once

#include <functional>
#include <string>

#include "codonbayes/data/tree.hpp"

namespace codonbayes {

/// Newick text of the tree's shape, with all that is said of a node, its name and length included, left to `label`.
[[nodiscard]] std::string to_labelled_newick(const Tree& tree, const std::function<std::string(int node)>& label);

}  // namespace codonbayes
