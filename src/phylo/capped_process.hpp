#pragma once

#include <functional>
#include <span>

#include "codonbayes/numeric/random.hpp"
#include "codonbayes/phylo/history.hpp"
#include "codonbayes/phylo/site_processes.hpp"
#include "codonbayes/phylo/site_trees.hpp"

namespace codonbayes {

/// A group's process with its exit rates capped at the rate of one rung.
class CappedProcess {
 public:
  CappedProcess(const SiteTrees& trees, const SiteProcesses& processes, const GroupProcess& process,
                const CodonVector<double>& highest_exits, int rung);

  [[nodiscard]] const GroupProcess& uncapped() const { return process_; }
  [[nodiscard]] int rung() const { return rung_; }
  [[nodiscard]] double cap() const { return cap_; }
  /// How many jumps are expected to leave a codon as it is, if it is held along a whole branch.
  [[nodiscard]] double idle_jumps(int node, int codon) const;

  /// Takes the proposal by the Metropolis test for a move that is reversible under the capped process.
  bool offer(const History& proposal, History& history, Stream& stream) const;

 private:
  /// The log of a history's true density over its capped one.
  [[nodiscard]] double log_weight(const History& history) const;
  [[nodiscard]] bool is_capped(int codon) const { return codon != kUnobserved && highest_exits_[codon] > cap_; }
  [[nodiscard]] double exit(int node, int codon) const;
  [[nodiscard]] double excess_below(int branch, float position, int codon) const;

  const SiteTrees& trees_;
  const SiteProcesses& processes_;
  const GroupProcess& process_;
  const CodonVector<double>& highest_exits_;
  int rung_;
  double cap_;
};

/// Calls `body` in parallel on batches of sites that share a group and a cap. A site's cap depends on its data and its
/// rates, never on its history.
void for_each_capped_batch(const SiteTrees& trees, const SiteProcesses& processes,
                           const std::function<void(std::span<const int> sites, const CappedProcess&)>& body);

}  // namespace codonbayes
