#pragma once

#include <array>
#include <cmath>
#include <deque>
#include <optional>
#include <vector>

#include "codonbayes/blocks/branches.hpp"
#include "codonbayes/numeric/interpolation.hpp"
#include "codonbayes/phylo/branch_effects.hpp"
#include "root_response.hpp"

namespace codonbayes {

/// The log density of the histories on a branch, as a function of its length l and the log u of its effect:
/// events * log l - l * A(u) + B(u). A and B are sums over all sites, so they are interpolated, on each unit interval
/// of u when a proposal first lands in it. That is as accurate as the single-precision tables that they come from.
class BranchResponse {
 public:
  BranchResponse(const SitesGiven& sites, std::span<const double> lengths, const BranchEffects& effects,
                 Stream& stream);

  [[nodiscard]] double events(int node) const { return events_[node]; }

  /// 0 for a branch of the path through the root.
  [[nodiscard]] double log_likelihood(int node, double log_effect, double log_length) {
    const SiteTrees& trees = sites_.histories.trees();
    if (!trees.has_data(node) || (root_ && trees.parent(node) == 0)) return 0;
    const auto [panel, x] = locate(log_effect);
    const Curves& curves = panel.curves[node];
    return events_[node] * log_length - std::exp(log_length) * curves.exposure(x) + curves.log_factors(x);
  }
  /// Of the codons at the root.
  [[nodiscard]] double root_log_likelihood(double log_effect) {
    if (effect_ != Effect::kPopulationSize) return 0;
    const auto [panel, x] = locate(log_effect);
    return panel.curves[0].log_factors(x);
  }
  /// Of the path through the root, given its two branches; 0 unless there are data on both sides.
  [[nodiscard]] double path_log_likelihood(double root_log_effect, const std::array<double, 2>& log_effects,
                                           const std::array<double, 2>& lengths);

  /// Moves the root of the histories to where these lengths put it. Nothing may be asked afterwards.
  void place_root(std::span<const double> lengths) const;

 private:
  struct Curves {
    Interpolant exposure;
    Interpolant log_factors;
  };
  struct Panel {
    double start;
    std::vector<Curves> curves;  ///< By node.
    RootResponse::Curves path;
  };
  struct Place {
    const Panel& panel;
    double x;
  };

  Place locate(double log_effect) {
    const double start = std::floor(log_effect);
    const Panel*& panel = recent_[static_cast<std::size_t>(static_cast<long>(start)) % recent_.size()];
    if (panel == nullptr || panel->start != start) panel = &panel_from(start);
    return {*panel, 2 * (log_effect - start) - 1};
  }
  [[nodiscard]] const Panel& panel_from(double start);
  [[nodiscard]] double exact_root_log_likelihood(double population_size) const;

  const SitesGiven& sites_;
  Effect effect_;
  std::optional<RootResponse> root_;
  std::vector<double> events_;
  std::deque<Panel> panels_;
  std::array<const Panel*, 32> recent_{};  ///< By their start, modulo the size.
};

}  // namespace codonbayes
