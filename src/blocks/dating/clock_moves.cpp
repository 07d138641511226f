// Densities are those of the ages, and of the logarithms of the rates and the variances.
#include "clock_moves.hpp"

#include <algorithm>
#include <cmath>

#include "codonbayes/numeric/moves.hpp"

namespace codonbayes {
namespace {

/// Moves the log odds of a share.
double shifted_share(double share, double step) {
  const double weight = share * std::exp(step);
  return weight / (weight + 1 - share);
}

}  // namespace

ClockMoves::ClockMoves(Declarations& declared, Target target, int partitions)
    : target_(std::move(target)),
      ends_(target_.tree.subtree_ends()),
      durations_(ends_.size()),
      log_durations_(ends_.size()),
      log_sigma2_(partitions),
      families_(partitions, durations_) {
  for (const Node& node : target_.tree.nodes) parents_.push_back(node.parent);
  list_moves(partitions);
  steps_.assign(moves_.size(), AdaptiveStep::kFirst);
  declared.hidden("clock_steps", steps_);
}

void ClockMoves::list_moves(int partitions) {
  const ClockPrior& clock = target_.clock;
  const int nodes = target_.tree.size();
  const auto has_inner_child = [&](int node) { return !is_tip(node + 1) || !is_tip(ends_[node + 1]); };
  for (int node = target_.ages.are_calibrated() ? 0 : 1; node < nodes && target_.ages.are_free(); ++node) {
    if (is_tip(node)) continue;
    for (const Kind kind : {Kind::kAge, Kind::kCladeAges}) {
      if (kind == Kind::kCladeAges && node > 0 && !has_inner_child(node)) continue;
      moves_.push_back({kind, node});
      if (clock.is_relaxed() || (node == 0 && kind == Kind::kCladeAges && clock.rates_are_free))
        moves_.push_back({kind, node, 0, /*holds_lengths=*/true});
    }
  }
  if (target_.ages.are_free() && has_inner_child(0)) moves_.push_back({Kind::kBelowRoot});

  for (int partition = 0; partition < partitions; ++partition) {
    if (clock.rates_are_free) moves_.push_back({Kind::kCladeRates, 0, partition});
    if (!clock.is_relaxed()) continue;
    for (int node = clock.rates_are_free ? 0 : 1; node < nodes; ++node) {
      moves_.push_back({Kind::kRate, node, partition});
      if (clock.is_autocorrelated() && node > 0 && !is_tip(node))
        moves_.push_back({Kind::kCladeRates, node, partition});
    }
    moves_.push_back({Kind::kRootPlace, 0, partition, /*holds_lengths=*/true});
    if (!clock.sigma2_is_free) continue;
    for (const bool holds_lengths : {false, true}) moves_.push_back({Kind::kVariance, 0, partition, holds_lengths});
  }

  // With no branch above to hold them, the root's age, place and rate lie along a long ridge.
  for (int repeat = 0; repeat < 4 && clock.is_autocorrelated(); ++repeat) {
    if (target_.ages.are_calibrated()) moves_.push_back({Kind::kAge, 0, 0, /*holds_lengths=*/true});
    for (int partition = 0; partition < partitions; ++partition) {
      moves_.push_back({Kind::kRootPlace, 0, partition, /*holds_lengths=*/true});
      if (clock.rates_are_free) moves_.push_back({Kind::kRate, 0, partition});
    }
  }
}

void ClockMoves::attach(ClockState& state) {
  state_ = &state;
  settled_ages_ = state.ages;
  for (std::size_t node = 1; node < ends_.size(); ++node) {
    durations_[node] = state.ages[parents_[node]] - state.ages[node];
    log_durations_[node] = std::log(durations_[node]);
  }
  for (int partition = 0; partition < std::ssize(state.sigma2); ++partition) {
    log_sigma2_[partition] = std::log(state.sigma2[partition]);
    for (int node = 0; node < std::ssize(ends_); ++node) refresh_family(partition, node);
  }
  refresh_hyperprior();
  age_density_ = target_.age_prior.density(state.ages);
  journal_.clear();
}

void ClockMoves::sweep(bool backwards, double adaptation, Stream& stream) {
  // Larger clades move less often, so that a sweep is linear in the taxa whatever the shape of the tree.
  constexpr double kLargestRegularClade = 32;
  for (std::size_t turn = 0; turn < moves_.size(); ++turn) {
    const std::size_t index = backwards ? moves_.size() - 1 - turn : turn;
    const Move& move = moves_[index];
    const bool is_clade = move.node > 0 && (move.kind == Kind::kCladeAges || move.kind == Kind::kCladeRates);
    if (is_clade && stream.uniform() * (ends_[move.node] - move.node) > kLargestRegularClade) continue;

    moved_ages_ = {};
    double log_ratio = attempt(move, steps_[index] * bactrian_step(stream));
    const auto [first, last] = moved_ages_;
    const auto for_touched = [&](const auto& act) {
      if (first < last) std::ranges::for_each(target_.proxies, act);
      if (first == last && !target_.proxies.empty()) act(target_.proxies[move.partition]);
    };
    if (!move.holds_lengths) for_touched([&](const LikelihoodProxy& proxy) { log_ratio += proxy.change(); });
    const bool accepted = stream.accept(log_ratio);
    if (!move.holds_lengths) for_touched([&](LikelihoodProxy& proxy) { proxy.settle(accepted); });
    if (!accepted) {
      for (auto entry = journal_.rbegin(); entry != journal_.rend(); ++entry) *entry->first = entry->second;
    } else if (first < last) {
      std::swap(age_density_, trial_age_density_);
      std::copy(state_->ages.begin() + first, state_->ages.begin() + last, settled_ages_.begin() + first);
    }
    journal_.clear();
    AdaptiveStep::adapt(steps_[index], accepted, adaptation);
  }
}

double ClockMoves::attempt(const Move& move, double step) {
  switch (move.kind) {
    case Kind::kAge:
      return move_age(move, step);
    case Kind::kCladeAges:
    case Kind::kBelowRoot:
      return scale_ages(move, step);
    case Kind::kRate:
    case Kind::kCladeRates:
      return shift_rates(move, step);
    case Kind::kRootPlace:
      return move_root_place(move.partition, step);
    default:
      return scale_variance(move, step);
  }
}

double ClockMoves::move_age(const Move& move, double step) {
  const int node = move.node;
  std::vector<double>& ages = state_->ages;
  double floor = 0;
  for (int child = node + 1; child < ends_[node]; child = ends_[child]) floor = std::max(floor, ages[child]);
  double log_jacobian = step;
  if (node == 0) {
    set(ages[0], floor + (ages[0] - floor) * std::exp(step));
  } else {
    const double room = ages[parents_[node]] - floor;
    const double before = (ages[node] - floor) / room;
    const double after = shifted_share(before, step);
    log_jacobian = std::log(after * (1 - after) / (before * (1 - before)));
    set(ages[node], floor + room * after);
  }
  return log_jacobian + follow_ages(node, node + 1, move.holds_lengths, 0);
}

double ClockMoves::scale_ages(const Move& move, double step) {
  const int first = move.kind == Kind::kBelowRoot ? 1 : move.node;
  const int last = ends_[move.node];
  const double factor = std::exp(step);
  double log_ratio = 0;
  for (int node = first; node < last; ++node) {
    if (is_tip(node)) continue;
    set(state_->ages[node], state_->ages[node] * factor);
    log_ratio += step;
  }
  const ClockPrior& clock = target_.clock;
  const bool is_whole = first == 0 && move.holds_lengths;
  if (is_whole && clock.is_autocorrelated() && clock.sigma2_is_free) {
    for (int partition = 0; partition < std::ssize(log_sigma2_); ++partition) multiply_variance(partition, -step);
  }
  const bool shifts_means = clock.rates_are_free && (is_whole || move.kind == Kind::kBelowRoot);
  return log_ratio + follow_ages(first, last, move.holds_lengths, shifts_means ? -step : 0);
}

double ClockMoves::follow_ages(int first, int last, bool holds_lengths, double mean_rate_shift) {
  const std::vector<double>& ages = state_->ages;
  branches_.clear();
  for (int node = std::max(first, 1); node < last; ++node) branches_.push_back(node);
  for (int child = last; child < ends_[first]; child = ends_[child]) branches_.push_back(child);
  const std::array root_durations{durations_[1], durations_[ends_[1]]};
  for (const int node : branches_) {
    const double duration = ages[parents_[node]] - ages[node];
    if (!(duration > 0)) return -INFINITY;
    const double log_duration = std::log(duration);
    if (holds_lengths ? parents_[node] > 0 : mean_rate_shift != 0) {
      const double shift = holds_lengths ? log_durations_[node] - log_duration : mean_rate_shift;
      for (std::vector<double>& log_rates : state_->log_rates) set(log_rates[node], log_rates[node] + shift);
    }
    set(durations_[node], duration);
    set(log_durations_[node], log_duration);
  }
  moved_ages_ = {first, last};
  trial_age_density_ = age_density_;
  target_.age_prior.update(trial_age_density_, settled_ages_, ages, first, last);
  double log_ratio = trial_age_density_.value() - age_density_.value();

  const bool is_autocorrelated = target_.clock.is_autocorrelated();
  const bool moves_root_rate = is_autocorrelated && last == 1 && target_.clock.rates_are_free;
  for (int partition = 0; partition < std::ssize(state_->rates); ++partition) {
    if (mean_rate_shift != 0) shift_mean_rate(partition, mean_rate_shift);
    if (!holds_lengths) {
      for (const int node : branches_) refresh_length(partition, node);
    }
    if (!holds_lengths && !is_autocorrelated) continue;
    if (holds_lengths && parents_[first] <= 0)
      log_ratio += hold_root_length(partition, root_durations, moves_root_rate);
    log_ratio += refresh_family(partition, first == 0 ? 0 : parents_[first]);
    for (const int node : branches_) {
      if (node < last || is_autocorrelated) log_ratio += refresh_family(partition, node);
    }
  }
  return first == 0 || mean_rate_shift != 0 ? log_ratio + refresh_hyperprior() : log_ratio;
}

// One factor on both rates leaves a short branch at the root free to change its share of the length.
double ClockMoves::hold_root_length(int partition, std::array<double, 2> durations_before, bool moves_root_rate) {
  std::vector<double>& log_rates = state_->log_rates[partition];
  const int second = ends_[1];
  const double ratio = std::exp(log_rates[1] - log_rates[second]);
  const double shift =
      std::log((ratio * durations_before[0] + durations_before[1]) / (ratio * durations_[1] + durations_[second]));
  for (const int node : {1, second}) set(log_rates[node], log_rates[node] + shift);
  if (moves_root_rate) shift_mean_rate(partition, shift);
  return target_.clock.is_autocorrelated() ? refresh_family(partition, 1) + refresh_family(partition, second) : 0;
}

double ClockMoves::shift_rates(const Move& move, double step) {
  const int partition = move.partition;
  const int last = move.kind == Kind::kRate ? move.node + 1 : ends_[move.node];
  std::vector<double>& log_rates = state_->log_rates[partition];
  for (int node = std::max(move.node, 1); node < last; ++node) set(log_rates[node], log_rates[node] + step);
  for (int node = std::max(move.node, 1); node < last; ++node) refresh_length(partition, node);

  // Only the densities of differences that straddle the shifted rates change.
  const bool is_autocorrelated = target_.clock.is_autocorrelated();
  if (move.node > 0) {
    return refresh_family(partition, parents_[move.node]) +
           (is_autocorrelated && move.kind == Kind::kRate ? refresh_family(partition, move.node) : 0);
  }
  shift_mean_rate(partition, step);
  double log_ratio = refresh_hyperprior();
  if (move.kind == Kind::kCladeRates) return log_ratio;
  for (int node = 0; node < (is_autocorrelated ? 1 : ends_[0]); ++node) log_ratio += refresh_family(partition, node);
  return log_ratio;
}

double ClockMoves::move_root_place(int partition, double step) {
  std::vector<double>& log_rates = state_->log_rates[partition];
  const int second = ends_[1];
  const double odds = std::exp(log_rates[1] + log_durations_[1] - log_rates[second] - log_durations_[second]);
  const double growth = std::log((1 + odds * std::exp(step)) / (1 + odds));
  set(log_rates[1], log_rates[1] + step - growth);
  set(log_rates[second], log_rates[second] - growth);
  double log_ratio = 0;
  for (const int node : {0, 1, second}) log_ratio += refresh_family(partition, node);
  return log_ratio;
}

double ClockMoves::scale_variance(const Move& move, double step) {
  const int partition = move.partition;
  multiply_variance(partition, step);
  double log_ratio = refresh_hyperprior();
  if (!move.holds_lengths) {
    std::vector<double>& log_rates = state_->log_rates[partition];
    const double factor = std::exp(step / 2);
    for (int node = 1; node < ends_[0]; ++node)
      set(log_rates[node], log_rates[0] + factor * (log_rates[node] - log_rates[0]));
    for (int node = 1; node < ends_[0]; ++node) refresh_length(partition, node);
    log_ratio += (ends_[0] - 1) * step / 2;
  }
  for (int node = 0; node < ends_[0]; ++node) log_ratio += refresh_family(partition, node);
  return log_ratio;
}

void ClockMoves::shift_mean_rate(int partition, double shift) {
  double& log_rate = state_->log_rates[partition][0];
  set(log_rate, log_rate + shift);
  set(state_->rates[partition], std::exp(log_rate));
}

void ClockMoves::multiply_variance(int partition, double log_factor) {
  set(log_sigma2_[partition], log_sigma2_[partition] + log_factor);
  set(state_->sigma2[partition], std::exp(log_sigma2_[partition]));
}

double ClockMoves::refresh_hyperprior() {
  const double before = hyperprior_;
  set(hyperprior_, target_.clock.log_hyperprior(*state_));
  return hyperprior_ - before;
}

double ClockMoves::refresh_family(int partition, int node) {
  if (is_tip(node) || !target_.clock.is_relaxed()) return 0;
  double& family = families_[partition][node];
  const double before = family;
  set(family, target_.clock.log_density_below(node, state_->log_rates[partition], durations_, state_->sigma2[partition],
                                              log_sigma2_[partition]));
  return family - before;
}

double ClockMoves::coordinate_of(int partition, int node) const {
  const auto log_length = [&](int branch) { return state_->log_rates[partition][branch] + log_durations_[branch]; };
  if (parents_[node] > 0) return std::exp(log_length(node) / 3);
  return std::cbrt(std::exp(log_length(1)) + std::exp(log_length(ends_[1])));
}

void ClockMoves::refresh_length(int partition, int node) {
  if (!target_.proxies.empty())
    target_.proxies[partition].set(target_.coordinates[node], coordinate_of(partition, node));
}

void ClockMoves::write_point(int partition, std::span<double> point) const {
  for (int node = 1; node < ends_[0]; ++node) point[target_.coordinates[node]] = coordinate_of(partition, node);
}

}  // namespace codonbayes
