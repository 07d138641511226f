#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "codonbayes/blocks/branches.hpp"
#include "codonbayes/numeric/interpolation.hpp"
#include "codonbayes/phylo/branch_effects.hpp"

namespace codonbayes {

/// The log density of the histories on a branch, as a function of its length l and the log u of its effect:
/// events * log l - l * A(u) + B(u). A and B are sums over all sites, so they are interpolated, on each unit interval
/// of u when a proposal first lands in it. That is as accurate as the single-precision tables that they come from.
class BranchResponse {
 public:
  BranchResponse(const SitesGiven& sites, Effect effect);

  [[nodiscard]] double events(int node) const { return events_[node]; }

  [[nodiscard]] double log_likelihood(int node, double log_effect, double log_length) {
    if (!sites_.histories.trees().has_data(node)) return 0;
    const auto [curves, x] = locate(node, log_effect);
    return events_[node] * log_length - std::exp(log_length) * curves.exposure(x) + curves.log_factors(x);
  }
  /// Of the codons at the root.
  [[nodiscard]] double root_log_likelihood(double log_effect) {
    if (effect_ != Effect::kPopulationSize) return 0;
    const auto [curves, x] = locate(0, log_effect);
    return curves.log_factors(x);
  }

 private:
  struct Curves {
    Interpolant exposure;
    Interpolant log_factors;
  };
  struct Panel {
    double start = NAN;
    std::vector<Curves> curves;  ///< By node.
  };
  struct Place {
    const Curves& curves;
    double x;
  };

  Place locate(int node, double log_effect) {
    const double start = std::floor(log_effect);
    Panel& panel = panels_[static_cast<std::size_t>(static_cast<long>(start)) % panels_.size()];
    if (panel.start != start) fill(panel, start);
    return {panel.curves[node], 2 * (log_effect - start) - 1};
  }
  void fill(Panel& panel, double start) const;
  [[nodiscard]] double exact_root_log_likelihood(double population_size) const;

  const SitesGiven& sites_;
  Effect effect_;
  std::vector<double> events_;
  std::array<Panel, 32> panels_;
};

}  // namespace codonbayes
