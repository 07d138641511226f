#include "pruning.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <numeric>

#include "codonbayes/numeric/special.hpp"
#include "polytomy.hpp"

namespace codonbayes {
namespace {

template <typename T>
constexpr T kOne = 1;

// A large population leaves unfit codons so fast that a series can have millions of terms. Where nothing is drawn from
// it, no more than these are held at once.
constexpr int kMostHeldTerms = 1024;

}  // namespace

template <typename T>
void Pruning<T>::reset(const PruningTask& task) {
  const auto& [trees, branch_class, process, rate, counts, keep_powers] = task;
  held_terms_ = keep_powers ? counts.most_terms() : std::min(counts.most_terms(), kMostHeldTerms);
  process_.reset(trees, branch_class, process, rate, held_terms_);
  trees_ = &trees;
  counts_ = &counts;
  keep_powers_ = keep_powers;
  inner_nodes_.clear();
  first_power_.resize(trees.nodes());
  series_.resize(trees.nodes());
  series_[0] = {&process_.root(), &kOne<T>, 1, 1};
  scales_.resize(trees.nodes());
  last_symbols_ = {};
  std::size_t powers = 1;
  for (int node = trees.nodes() - 1; node > 0; --node) {
    const bool is_tip = trees.end(node) == node + 1;
    if (is_tip && counts.terms(node, true) <= held_terms_) continue;
    if (!is_tip) inner_nodes_.push_back(node);
    first_power_[node] = powers;
    powers += keep_powers ? counts.terms(node, true) : 1;
  }
  inner_nodes_.push_back(0);
  first_power_[0] = 0;
  if (powers_.size() < powers) powers_.resize(powers);
  if (!keep_powers && std::ssize(passing_powers_) <= held_terms_) passing_powers_.resize(held_terms_ + 1);
}

// Nodes are in preorder, so a subtree has changed if the first change from its top on lies within it.
template <typename T>
std::span<const int> Pruning<T>::stale_nodes(std::span<const Symbol> symbols, bool with_spare) {
  if (last_symbols_.empty() || with_spare != last_with_spare_) return inner_nodes_;
  stale_.resize(trees_->nodes());
  std::size_t count = 0;
  for (int node = trees_->nodes() - 1, changed = node + 1; node > 0; --node) {
    changed = symbols[node] == last_symbols_[node] ? changed : node;
    stale_[count] = node;
    count += static_cast<int>(symbols[node] == SiteTrees::kInner) & static_cast<int>(changed < trees_->end(node));
  }
  stale_[count++] = 0;
  return std::span(stale_).first(count);
}

template <typename T>
bool Pruning<T>::update(int node, std::span<const Symbol> symbols, bool with_spare) {
  factors_.clear();
  for (int child = node + 1; child < trees_->end(node); child = trees_->end(child)) {
    if (symbols[child] == kMissing) continue;
    if (symbols[child] != SiteTrees::kInner) {
      const int terms = counts_->terms(child, with_spare);
      if (terms <= held_terms_) {
        series_[child] = {process_.tip_powers(child, symbols[child], terms), counts_->weights<T>(child), terms, 1};
      } else {
        passing_powers_[0] = *process_.tip_powers(child, symbols[child], 1);
        sum_passing_powers(child, terms, 1);
      }
    }
    factors_.push_back(&series_[child]);
  }
  if (node == 0) factors_.push_back(&series_[0]);

  CodonVector<T>* const powers = keep_powers_ || node == 0 ? &powers_[first_power_[node]] : passing_powers_.data();
  auto& [sum, log_scale] = scales_[node];
  log_scale = 0;
  sum = factors_.size() <= 4 ? multiply_series<T>(factors_, *powers) : multiply_many(*powers, log_scale);
  if (!(sum >= kLeastSafeSum<T>)) return false;
  if (node == 0) return true;

  const int terms = counts_->terms(node, with_spare);
  if (keep_powers_) {
    apply_jumps(process_.table(node), *powers, std::span(powers + 1, terms - 1));
    series_[node] = {powers, counts_->weights<T>(node), terms, 1 / sum};
  } else {
    sum_passing_powers(node, terms, 1 / sum);
  }
  return true;
}

template <typename T>
std::optional<double> Pruning<T>::prune(int site, bool with_spare) {
  const auto symbols = trees_->symbols(site);
  const auto has_data = [&](int node) { return node == 0 || symbols[node] != kMissing; };
  const std::span<const int> stale = stale_nodes(symbols, with_spare);
  last_symbols_ = {};
  for (const int node : stale) {
    if (has_data(node) && !update(node, symbols, with_spare)) return std::nullopt;
  }
  last_symbols_ = symbols;
  last_with_spare_ = with_spare;

  LogProduct likelihood;
  double log_scale = 0;
  for (const int node : inner_nodes_) {
    if (!has_data(node)) continue;
    likelihood.multiply(scales_[node].sum);
    log_scale += scales_[node].log_factor;
  }
  return likelihood.log() + log_scale;
}

template <typename T>
void Pruning<T>::sum_passing_powers(int node, int terms, T scale) {
  CodonVector<T>& total = powers_[first_power_[node]];
  CodonVector<T>* const powers = passing_powers_.data();
  for (int first = 0; first < terms; first += held_terms_) {
    if (first > 0) powers[0] = powers[held_terms_];
    apply_jumps(process_.table(node), *powers, std::span(powers + 1, std::min(held_terms_, terms - first - 1)));
    const Series<T> piece{powers, counts_->weights<T>(node) + first, std::min(held_terms_, terms - first), scale};
    sum_series(piece, first == 0 ? total : *powers);
    if (first > 0) std::ranges::transform(total, *powers, total.begin(), std::plus());
  }
  series_[node] = {&total, &kOne<T>, 1, 1};
}

template <typename T>
T Pruning<T>::multiply_many(CodonVector<T>& product, double& log_scale) {
  WideProduct wide(kCodons);
  for (const Series<T>* factor : factors_) {
    sum_series(*factor, product);
    wide.multiply(product.data());
  }
  log_scale += std::numbers::ln2 * wide.write(product.data());
  return std::accumulate(product.begin(), product.end(), T{0});
}

template class Pruning<float>;
template class Pruning<double>;

}  // namespace codonbayes
