#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "codonbayes/data/alignment.hpp"
#include "codonbayes/data/tree.hpp"

namespace codonbayes {

/// A tree with each site's data at its nodes. A branch has the number of the node below it.
class SiteTrees {
 public:
  /// The symbol of an inner node with data below it. One without is `kMissing`, and its subtree is summed out.
  static constexpr Symbol kInner = UINT16_MAX;

  struct CodonCount {
    int codon;
    int tips;
  };

  SiteTrees(const Tree& tree, const Alignment& alignment, const GeneticCode& code);

  [[nodiscard]] int nodes() const { return static_cast<int>(parent_.size()); }
  [[nodiscard]] int sites() const { return static_cast<int>(observed_.size()); }
  [[nodiscard]] int parent(int node) const { return parent_[node]; }
  /// One past the last node of the subtree.
  [[nodiscard]] int end(int node) const { return end_[node]; }
  [[nodiscard]] int tips_below(int node) const { return tips_below_[node]; }

  /// Whether any site has data below a branch.
  [[nodiscard]] bool has_data(int node) const { return has_data_[node] != 0; }
  /// The child of a node that has data at a site, or 0 unless there is just one.
  [[nodiscard]] int only_child_with_data(int site, int node) const {
    int found = 0;
    for (int child = node + 1; child < end(node); child = end(child)) {
      if (symbols(site)[child] == kMissing) continue;
      if (found != 0) return 0;
      found = child;
    }
    return found;
  }
  /// Of the sites with data below a branch's parent, the share that has them below this branch alone.
  [[nodiscard]] double share_alone(int node) const { return share_alone_[node]; }
  /// The lengths with next to nothing for the branches without data, whose own may be anything that a prior allows.
  [[nodiscard]] std::vector<double> lengths_with_data(std::span<const double> lengths) const;

  /// By node.
  [[nodiscard]] std::span<const Symbol> symbols(int site) const {
    return {&symbols_[static_cast<std::size_t>(site) * parent_.size()], parent_.size()};
  }
  [[nodiscard]] int symbol_count() const { return static_cast<int>(codons_.size()); }
  [[nodiscard]] CodonSet codons(Symbol symbol) const { return codons_[symbol]; }
  /// The unambiguous codons of a site.
  [[nodiscard]] std::span<const CodonCount> observed(int site) const { return observed_[site]; }
  /// Each site's place in an order in which neighbours have the same data in many subtrees.
  [[nodiscard]] std::span<const int> ranks_by_likeness() const { return ranks_; }

 private:
  void count_lone_children();
  void rank_sites();

  std::vector<int> parent_;
  std::vector<int> end_;
  std::vector<int> tips_below_;
  std::vector<std::uint8_t> has_data_;
  std::vector<double> share_alone_;
  std::vector<Symbol> symbols_;
  std::vector<CodonSet> codons_;
  std::vector<std::vector<CodonCount>> observed_;
  std::vector<int> ranks_;
};

}  // namespace codonbayes
