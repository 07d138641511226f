#pragma once

#include <functional>
#include <span>
#include <vector>

#include "codonbayes/phylo/branch_statistics.hpp"
#include "codonbayes/phylo/histories.hpp"

namespace codonbayes {

/// The rate of leaving a codon, at a site and on a branch.
using ExitRate = std::function<double(int site, int branch, int codon)>;

/// A site with data below only one child of a node cannot see that node: the branches above and below it are one path.
/// This is the histories with their substitutions at fractions of such paths, where they say nothing of how a path's
/// length is divided.
class MergedPaths {
 public:
  struct Path {
    int top;  ///< Its first branch.
    int bottom;
    int events;
  };

  /// `may_join` says of each branch whether it may be on one path with its parent, which must then have its process.
  MergedPaths(const Histories& histories, std::span<const std::uint8_t> may_join, std::span<const double> lengths);

  /// Those of two or more branches that have a substitution at some site.
  [[nodiscard]] std::span<const Path> paths() const { return paths_; }
  /// Takes the paths' substitutions out of the branches' statistics, and gives each branch its path's mean exposure.
  void share_out(const ExitRate& exit, std::span<RateStatistic> branches) const;
  /// Puts each substitution at its old fraction of its path, under new lengths. Call it once.
  void lay_on(std::span<const double> lengths, Histories& histories) const;

 private:
  struct Place {
    int site;
    int event;
    int top;
    int bottom;
    double fraction;
  };

  [[nodiscard]] const Event& event_at(const Place& place) const {
    return histories_.all()[place.site].events[place.event];
  }

  const Histories& histories_;
  std::vector<Place> places_;  ///< By site.
  std::vector<Path> paths_;
};

}  // namespace codonbayes
