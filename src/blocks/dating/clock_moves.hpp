#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <deque>
#include <span>
#include <utility>
#include <vector>

#include "ages/age_prior.hpp"
#include "clock_prior.hpp"
#include "codonbayes/blocks/declarations.hpp"
#include "likelihood_proxy.hpp"

namespace codonbayes {

/// The size of a Bactrian step on a logarithm.
struct AdaptiveStep {
  static constexpr double kFirst = 0.5;

  static void adapt(double& step, bool accepted, double rate) {
    constexpr double kBestAcceptance = 0.35;
    step = std::clamp(step * (1 + rate * ((accepted ? 1 : 0) - kBestAcceptance)), 1e-7, 4.0);
  }
};

/// Metropolis moves on ages and rates, against the priors and the stand-ins for the partitions' likelihoods. They come
/// in pairs: one holds the lengths of the branches, which suits data that say much about them, and one holds the rates,
/// which suits data that say little.
///
/// The likelihood's coordinates are the cube roots of the lengths, in which that of a Poisson count has no skew.
class ClockMoves {
 public:
  struct Target {
    const Tree& tree;
    const NodeAges& ages;
    const AgePrior& age_prior;
    const ClockPrior& clock;
    /// By node. The two branches at the root share one, since only their sum has a likelihood.
    std::vector<int> coordinates;
    std::deque<LikelihoodProxy>& proxies;  ///< By partition, or none to sample the prior.
  };

  ClockMoves(Declarations& declared, Target target, int partitions);

  /// Until the next call, the moves change this state.
  void attach(ClockState& state);
  /// Makes each move once, in order or in reverse. The steps adapt at the given rate.
  void sweep(bool backwards, double adaptation, Stream& stream);
  /// Writes the coordinates of a partition's lengths.
  void write_point(int partition, std::span<double> point) const;

 private:
  enum class Kind : std::uint8_t {
    kAge,         ///< Of one node.
    kCladeAges,   ///< Of a node and all below it.
    kBelowRoot,   ///< All other ages against the root's, and the mean rates inversely.
    kRate,        ///< Of one branch, or at the root the mean alone.
    kCladeRates,  ///< Of a branch and all below it.
    kRootPlace,   ///< Along the branch that its two make.
    kVariance,
  };
  struct Move {
    Kind kind;
    int node = 0;
    int partition = 0;
    bool holds_lengths = false;
  };

  void list_moves(int partitions);
  /// Each changes the state on trial, and returns the log ratio of the priors times the Jacobian.
  double attempt(const Move& move, double step);
  double move_age(const Move& move, double step);
  double scale_ages(const Move& move, double step);
  double shift_rates(const Move& move, double step);
  double move_root_place(int partition, double step);
  double scale_variance(const Move& move, double step);

  /// After the ages from `first` to before `last` have changed.
  double follow_ages(int first, int last, bool holds_lengths, double mean_rate_shift);
  double hold_root_length(int partition, std::array<double, 2> durations_before, bool moves_root_rate);
  void shift_mean_rate(int partition, double shift);
  void multiply_variance(int partition, double log_factor);
  double refresh_hyperprior();
  double refresh_family(int partition, int node);
  void refresh_length(int partition, int node);
  [[nodiscard]] double coordinate_of(int partition, int node) const;
  void set(double& place, double value) { journal_.emplace_back(&place, std::exchange(place, value)); }
  [[nodiscard]] bool is_tip(int node) const { return ends_[node] == node + 1; }

  Target target_;
  std::vector<int> ends_;
  std::vector<int> parents_;
  std::vector<Move> moves_;
  std::vector<double> steps_;

  ClockState* state_ = nullptr;
  std::vector<double> settled_ages_;
  std::vector<double> durations_;
  std::vector<double> log_durations_;
  std::vector<double> log_sigma2_;
  Values families_;  ///< By partition and inner node: the log density of the rates below it.
  double hyperprior_ = 0;
  AgePrior::Density age_density_;
  AgePrior::Density trial_age_density_;
  std::pair<int, int> moved_ages_;
  std::vector<int> branches_;
  std::vector<std::pair<double*, double>> journal_;  ///< What undoes the move on trial.
};

}  // namespace codonbayes
