#pragma once

#include <optional>
#include <type_traits>
#include <vector>

#include "codonbayes/phylo/site_trees.hpp"
#include "jump_counts.hpp"
#include "jump_process.hpp"

namespace codonbayes {

/// A product of partial likelihoods with a smaller sum may have lost entries that matter to underflow.
template <typename T>
inline constexpr T kLeastSafeSum = std::is_same_v<T, float> ? 1e-15 : 1e-280;

/// Felsenstein's pruning for one site after another, by uniformization.
template <typename T>
class Pruning {
 public:
  /// With `keep_powers`, each branch's series stays whole, so that a history can be drawn from it.
  void reset(const SiteTrees& trees, const JumpCounts& counts, bool keep_powers);

  /// The site's log-likelihood, or nothing if it is out of the range of T.
  [[nodiscard]] std::optional<double> prune(int site, JumpProcess<T>& process, bool with_spare);

  /// After `prune`, in proportion to the posterior probabilities of the root's codon.
  [[nodiscard]] const CodonVector<T>& root() const { return powers_[0]; }
  /// After `prune`, for a branch with data below it.
  [[nodiscard]] const Series<T>& series(int node) const { return series_[node]; }

 private:
  T multiply_many(CodonVector<T>& product, double& log_scale);

  const SiteTrees* trees_ = nullptr;
  const JumpCounts* counts_ = nullptr;
  bool keep_powers_ = false;
  std::vector<int> inner_nodes_;  ///< Children before parents.
  std::vector<std::size_t> first_power_;
  std::vector<CodonVector<T>> powers_;
  std::vector<CodonVector<T>> passing_powers_;
  std::vector<Series<T>> series_;
  std::vector<Series<T>> factors_;
};

}  // namespace codonbayes
