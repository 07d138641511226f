#pragma once

#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "codonbayes/phylo/site_trees.hpp"
#include "jump_counts.hpp"
#include "jump_process.hpp"

namespace codonbayes {

/// A product of partial likelihoods with a smaller sum may have lost entries that matter to underflow.
template <typename T>
inline constexpr T kLeastSafeSum = std::is_same_v<T, float> ? 1e-15 : 1e-280;

/// What a batch of sites is pruned with.
struct PruningTask {
  const SiteTrees& trees;
  std::span<const int> branch_class;
  const GroupProcess& process;
  double rate;
  const JumpCounts& counts;
  bool keep_powers;  ///< Each branch's series then stays whole, so that a history can be drawn from it.
};

/// Felsenstein's pruning for one site after another, by uniformization. A subtree with the same data as at the site
/// before is not pruned again.
template <typename T>
class Pruning {
 public:
  void reset(const PruningTask& task);

  /// The site's log-likelihood, or nothing if it is out of the range of T.
  [[nodiscard]] std::optional<double> prune(int site, bool with_spare);

  [[nodiscard]] const JumpProcess<T>& process() const { return process_; }
  /// After `prune`, in proportion to the posterior probabilities of the root's codon.
  [[nodiscard]] const CodonVector<T>& root() const { return powers_[0]; }
  /// After `prune`, for a branch with data below it.
  [[nodiscard]] const Series<T>& series(int node) const { return series_[node]; }

 private:
  /// A node's partial likelihoods were divided by exp(log_factor), and then had this sum.
  struct Scale {
    T sum;
    double log_factor;
  };

  /// The inner nodes whose results for the last site do not serve for this one, children before parents.
  std::span<const int> stale_nodes(std::span<const Symbol> symbols, bool with_spare);
  /// False if the node's partial likelihoods are out of the range of T.
  bool update(int node, std::span<const Symbol> symbols, bool with_spare);
  T multiply_many(CodonVector<T>& product, double& log_scale);
  /// Reduces a branch's series, which starts from the first of `passing_powers_`, to one term.
  void sum_passing_powers(int node, int terms, T scale);

  JumpProcess<T> process_;
  const SiteTrees* trees_ = nullptr;
  const JumpCounts* counts_ = nullptr;
  bool keep_powers_ = false;
  int held_terms_ = 0;
  std::vector<int> inner_nodes_;  ///< Children before parents.
  std::vector<std::size_t> first_power_;
  std::vector<CodonVector<T>> powers_;
  std::vector<CodonVector<T>> passing_powers_;
  std::vector<Series<T>> series_;
  std::vector<const Series<T>*> factors_;
  std::vector<Scale> scales_;

  std::span<const Symbol> last_symbols_;  ///< Empty unless the last site was pruned in full.
  bool last_with_spare_ = false;
  std::vector<int> stale_;
};

/// Pruning in both precisions, each readied only if a batch needs it.
class Pruners {
 public:
  void reset(const PruningTask& task) {
    task_.emplace(task);
    single_is_ready_ = wide_is_ready_ = false;
  }
  [[nodiscard]] Pruning<float>& single() { return ready(single_, single_is_ready_); }
  [[nodiscard]] Pruning<double>& wide() { return ready(wide_, wide_is_ready_); }

 private:
  template <typename T>
  Pruning<T>& ready(Pruning<T>& pruning, bool& is_ready) {
    if (task_ && !std::exchange(is_ready, true)) pruning.reset(*task_);
    return pruning;
  }

  std::optional<PruningTask> task_;
  Pruning<float> single_;
  Pruning<double> wide_;
  bool single_is_ready_ = false;
  bool wide_is_ready_ = false;
};

}  // namespace codonbayes
