#include "jump_process.hpp"

#include <algorithm>
#include <bit>

namespace codonbayes {

template <typename T>
void JumpProcess<T>::reset(const SiteTrees& trees, std::span<const int> branch_class, const GroupProcess& process,
                           double rate, int most_terms) {
  trees_ = &trees;
  branch_class_ = branch_class;
  rate_ = rate;
  most_terms_ = most_terms;
  std::ranges::copy(process.root, root_.begin());
  tables_.resize(process.tables.size());
  for (std::size_t i = 0; i < tables_.size(); ++i) make_jump_table(process.tables[i], rate, tables_[i]);
  for (; tips_in_use_ > 0; --tips_in_use_) slots_[tips_[tips_in_use_ - 1].key] = -1;
  slots_.resize(tables_.size() * trees.symbol_count(), -1);
}

template <typename T>
const CodonVector<T>* JumpProcess<T>::extend_tip_powers(int node, Symbol symbol, int terms) {
  const int key = branch_class_[node] * trees_->symbol_count() + symbol;
  if (slots_[key] < 0) {
    if (tips_in_use_ == std::ssize(tips_)) tips_.emplace_back();
    slots_[key] = tips_in_use_++;
    TipPowers& fresh = tips_[slots_[key]];
    if (std::ssize(fresh.powers) < most_terms_) fresh.powers.resize(most_terms_);
    fresh.powers[0].fill(0);
    for (CodonSet set = trees_->codons(symbol); set != 0; set &= set - 1) fresh.powers[0][std::countr_zero(set)] = 1;
    fresh.known = 1;
    fresh.key = key;
  }
  TipPowers& tip = tips_[slots_[key]];
  apply_jumps(table(node), tip.powers[tip.known - 1], std::span(tip.powers).subspan(tip.known, terms - tip.known));
  tip.known = terms;
  return tip.powers.data();
}

template class JumpProcess<float>;
template class JumpProcess<double>;

}  // namespace codonbayes
