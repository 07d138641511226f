#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "codonbayes/data/tree.hpp"
#include "names.hpp"
#include "scanner.hpp"
#include "source.hpp"

namespace codonbayes {

/// A tree as its file has it.
struct WrittenTree {
  Tree tree;
  std::vector<std::string_view> places;    ///< Of each node's label.
  std::map<std::string, int> named_marks;  ///< The class that each of HyPhy's `{marks}` became.
};

/// Finds the one tree of a Newick or NEXUS file, or one that follows an alignment. A label among `known` is a name
/// even if it ends like a mark. Further trees are a fault, unless `later` is there to take them.
[[nodiscard]] WrittenTree parse_tree_file(Source& source, const NameIndex& known,
                                          std::vector<WrittenTree>* later = nullptr);

/// Reads the Newick text at the scanner, up to its `;`.
[[nodiscard]] WrittenTree scan_newick(Scanner& scanner, const NameIndex& known);

/// A tip's name, or an inner node by two of its tips.
[[nodiscard]] std::string node_in_words(const Tree& tree, int node, std::pair<int, int> tips);

}  // namespace codonbayes
