#pragma once

#include "capped_process.hpp"
#include "codonbayes/phylo/history.hpp"
#include "jump_counts.hpp"

namespace codonbayes {

/// The series of one site, which hold only so many jumps on each branch.
class SiteSeries {
 public:
  SiteSeries(const SiteTrees& trees, int site, const JumpCounts& counts, bool with_spare);

  [[nodiscard]] bool with_spare() const { return with_spare_; }
  /// The probability that the series leave out, summed over the branches.
  [[nodiscard]] double tails() const { return tails_; }

  /// Whether a history fits them once the idle jumps of the uniformized process are added. Those are not drawn: a
  /// uniform number is compared with the chance that they fit.
  [[nodiscard]] bool hold(const History& history, const CappedProcess& process, double uniform) const {
    return uniform < least_chance(history) || uniform < chance(history, process);
  }
  [[nodiscard]] double chance(const History& history, const CappedProcess& process) const;
  [[nodiscard]] double least_chance(const History& history) const;

 private:
  const SiteTrees& trees_;
  const JumpCounts& counts_;
  bool with_spare_;
  double tails_ = 0;
};

}  // namespace codonbayes
