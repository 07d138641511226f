#pragma once

#include <fmt/core.h>

#include <sstream>
#include <string>
#include <vector>

#include "codonbayes/data/alignment.hpp"
#include "codonbayes/data/tree.hpp"

namespace codonbayes {

/// From the parents of nodes 1, 2, ... in preorder. Tips take the alignment's rows in turn.
inline Tree tree_from_parents(const std::vector<int>& parents, const std::vector<double>& lengths = {}) {
  Tree tree{{Node{.name = "root"}}};
  for (const int parent : parents) tree.nodes.push_back({.parent = parent, .name = fmt::format("n{}", tree.size())});
  for (int node = 1, taxon = 0; node < tree.size(); ++node) {
    if (!lengths.empty()) tree.nodes[node].length = lengths.at(node - 1);
    if (tree.is_tip(node)) tree.nodes[node].taxon = taxon++;
  }
  return tree;
}

inline Alignment gaps_for(const Tree& tree, std::size_t sites) {
  std::vector<std::string> taxa;
  for (int node = 0; node < tree.size(); ++node) {
    if (tree.is_tip(node)) taxa.push_back(tree.nodes[node].name);
  }
  return Alignment::all_missing(taxa, sites);
}

inline int codon_named(const std::string& letters) {
  int codon = 0;
  for (const char letter : letters) codon = 4 * codon + static_cast<int>(kNucleotideLetters.find(letter));
  return codon;
}

/// One text for each site, with a word for each tip: a codon, `---`, or codons joined by `/`.
inline Alignment alignment_from_columns(const Tree& tree, const std::vector<std::string>& columns) {
  Alignment alignment = gaps_for(tree, columns.size());
  for (std::size_t site = 0; site < columns.size(); ++site) {
    std::istringstream words(columns[site]);
    std::size_t taxon = 0;
    for (std::string word; words >> word; ++taxon) {
      if (word == "---") continue;
      if (word.size() == 3) {
        alignment.at(taxon, site) = static_cast<Symbol>(codon_named(word));
        continue;
      }
      CodonSet set = 0;
      for (std::size_t at = 0; at < word.size(); at += 4) set |= CodonSet{1} << codon_named(word.substr(at, 3));
      if (alignment.ambiguities.empty() || alignment.ambiguities.back() != set) alignment.ambiguities.push_back(set);
      alignment.at(taxon, site) = static_cast<Symbol>(kMissing + alignment.ambiguities.size());
    }
  }
  return alignment;
}

}  // namespace codonbayes
