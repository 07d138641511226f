#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "codonbayes/numeric/random.hpp"
#include "codonbayes/phylo/merged_paths.hpp"
#include "length_prior.hpp"

namespace codonbayes {

/// Where many sites have data below only one child of a node, their histories pin the node to its place between that
/// child and its parent, although their data do not. These moves slide such nodes under the substitutions.
class NodeSlides {
 public:
  /// By node; only branches of one class share a process. Empty if all do.
  NodeSlides(const SiteTrees& trees, std::span<const int> branch_class);

  [[nodiscard]] bool any() const { return any_; }
  /// `branches` are the statistics of the histories, which are stale afterwards.
  void update(std::vector<RateStatistic> branches, const ExitRate& exit, const LengthPrior& prior, Histories& histories,
              std::span<double> lengths, Stream& stream) const;

 private:
  std::vector<std::uint8_t> may_join_;
  bool any_ = false;
};

}  // namespace codonbayes
