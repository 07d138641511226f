#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "codonbayes/numeric/random.hpp"
#include "codonbayes/phylo/history.hpp"
#include "codonbayes/phylo/site_processes.hpp"
#include "codonbayes/phylo/site_trees.hpp"

namespace codonbayes {

/// A substitution history for every site, and the moves that leave their posterior invariant.
///
/// Unfit codons leave so fast that uniformizing them would take hundreds of terms. Both moves therefore propose from a
/// process whose exit rates are capped, and accept by the ratio of true to capped path densities.
class Histories {
 public:
  struct Outcome {
    double log_likelihood;               ///< Under the capped process.
    std::vector<std::uint8_t> accepted;  ///< For each site, 0 or 1.
  };

  explicit Histories(const SiteTrees& trees) : trees_(trees), histories_(trees.sites()) {}

  /// Proposes each site's history afresh, by pruning. A site without a history takes the proposal.
  Outcome redraw(const SiteProcesses& processes, const StreamFamily& streams);
  /// Changes each history locally, for a small part of the cost of `redraw`.
  void stir(const SiteProcesses& processes, const StreamFamily& streams);
  void assign(std::vector<History> histories);
  [[nodiscard]] History& edit(int site) {
    ++revision_;
    return histories_[site];
  }

  [[nodiscard]] const SiteTrees& trees() const { return trees_; }
  [[nodiscard]] std::span<const History> all() const { return histories_; }
  [[nodiscard]] bool drawn() const { return histories_.front().root != kUnobserved; }
  /// Changes whenever a history may have.
  [[nodiscard]] std::uint64_t revision() const { return revision_; }

 private:
  const SiteTrees& trees_;
  std::vector<History> histories_;
  std::uint64_t revision_ = 0;
};

}  // namespace codonbayes
