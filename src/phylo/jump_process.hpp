#pragma once

#include <span>
#include <vector>

#include "codonbayes/phylo/site_processes.hpp"
#include "codonbayes/phylo/site_trees.hpp"
#include "jump_table.hpp"

namespace codonbayes {

/// A group's process, uniformized at one rate. Tips in one state share their powers of R, across branches and sites.
template <typename T>
class JumpProcess {
 public:
  /// No tip will be asked for more than `most_terms` powers.
  void reset(const SiteTrees& trees, std::span<const int> branch_class, const GroupProcess& process, double rate,
             int most_terms);

  [[nodiscard]] double rate() const { return rate_; }
  [[nodiscard]] const CodonVector<T>& root() const { return root_; }
  [[nodiscard]] const JumpTable<T>& table(int node) const { return tables_[branch_class_[node]]; }

  /// R^n times the indicator of the symbol's codons, for n below `terms`. They stay in place until the next `reset`.
  [[nodiscard]] const CodonVector<T>* tip_powers(int node, Symbol symbol, int terms) {
    const int slot = slots_[branch_class_[node] * trees_->symbol_count() + symbol];
    if (slot >= 0 && tips_[slot].known >= terms) return tips_[slot].powers.data();
    return extend_tip_powers(node, symbol, terms);
  }

 private:
  struct TipPowers {
    std::vector<CodonVector<T>> powers;
    int known = 0;
    int key = 0;
  };

  const CodonVector<T>* extend_tip_powers(int node, Symbol symbol, int terms);

  const SiteTrees* trees_ = nullptr;
  std::span<const int> branch_class_;
  double rate_ = 0;
  int most_terms_ = 0;
  CodonVector<T> root_{};
  std::vector<JumpTable<T>> tables_;
  std::vector<int> slots_;  ///< For each class and symbol, its place in `tips_`, or -1.
  std::vector<TipPowers> tips_;
  int tips_in_use_ = 0;
};

}  // namespace codonbayes
