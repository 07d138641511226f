#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "dated_posterior.hpp"

namespace codonbayes {

/// The moves on a dated tree, given the histories.
class DatedMoves {
 public:
  /// How many step sizes there are to tune. Each is a logarithm, and 0 is a fair start.
  [[nodiscard]] static std::size_t step_count(const DatedTree& state);

  DatedMoves(DatedTree& state, BranchResponse& response, const SiteProfiles& profiles, std::span<double> log_steps,
             bool adapting, Stream& stream);

  void sweep();

 private:
  /// For `draw_trait`: what the tips below a node say of its value, and the law of the change on the branch above it.
  struct Message {
    double precision = 0;
    double weighted_mean = 0;  ///< Mean times precision.
    double drift = 0;
    double variance = 0;
  };

  /// Calls `move(step)`, which says whether it was accepted, and tunes the size of the steps during warm-up.
  template <typename Move>
  void tuned(int kind, int index, double deviation, const Move& move);

  /// Of one value given all others.
  [[nodiscard]] double prior_precision(int column, int node) const;
  [[nodiscard]] double events_around(int node) const;
  /// Runs `change`, and restores the column within the subtree unless that returns true.
  template <typename Change>
  bool try_in_subtree(std::vector<double>& column, int node, const Change& change);

  void shift_node(int column, int node);
  void shift_subtree(int column, int node);
  void shift_class(int index);
  void move_age(int node);
  void scale_subtree_ages(int node);
  void scale_root_age();
  void draw_trait(int column);
  void draw_covariance();
  void shear_with_covariance(int target, int source);

  DatedTree& state_;
  BranchResponse& response_;
  DatedPosterior posterior_;
  std::span<double> log_steps_;
  bool adapting_;
  Stream& stream_;
  std::vector<double> saved_;
  std::vector<Message> messages_;
};

}  // namespace codonbayes
