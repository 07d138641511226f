#include "dated_moves.hpp"

#include <algorithm>
#include <cmath>

#include "codonbayes/numeric/moves.hpp"

namespace codonbayes {
namespace {

// A kind of move has a step size for each node, class or column. `kShiftSubtree` is followed by the same for the rate.
enum Kind {
  kShiftEffect = NodeValues::kEffect,
  kShiftRate = NodeValues::kRate,
  kShiftClass,
  kAge,
  kSubtreeAges,
  kScaleColumn,
  kShearColumn,
  kShiftSubtree
};

int steps_per_kind(const DatedTree& state) { return std::max(state.tree.size(), state.values.size()); }

}  // namespace

std::size_t DatedMoves::step_count(const DatedTree& state) {
  return static_cast<std::size_t>(kShiftSubtree + NodeValues::kFirstTrait) * steps_per_kind(state);
}

DatedMoves::DatedMoves(DatedTree& state, BranchResponse& response, const SiteProfiles& profiles,
                       std::span<double> log_steps, bool adapting, Stream& stream)
    : state_(state),
      response_(response),
      posterior_(state, response, profiles),
      log_steps_(log_steps),
      adapting_(adapting),
      stream_(stream) {}

template <typename Move>
void DatedMoves::tuned(int kind, int index, double deviation, const Move& move) {
  constexpr double kBestAcceptance = 0.3;
  constexpr double kGain = 0.05;
  double& log_step = log_steps_[kind * steps_per_kind(state_) + index];
  const bool accepted = move(kBestStep * deviation * std::exp(log_step) * bactrian_step(stream_));
  if (adapting_) log_step = std::clamp(log_step + kGain * ((accepted ? 1 : 0) - kBestAcceptance), -12.0, 3.0);
}

template <typename Change>
bool DatedMoves::try_in_subtree(std::vector<double>& column, int node, const Change& change) {
  const std::span values = std::span(column).subspan(node, state_.end[node] - node);
  const std::size_t first = saved_.size();
  saved_.insert(saved_.end(), values.begin(), values.end());
  const bool accepted = change(values);
  if (!accepted) std::ranges::copy(std::span(saved_).subspan(first), values.begin());
  saved_.resize(first);
  return accepted;
}

void DatedMoves::sweep() {
  const NodeValues& values = state_.values;
  const Tree& tree = state_.tree;
  for (int node = 0; node < tree.size(); ++node) {
    // A move that costs the whole subtree is made less often, which keeps a sweep linear in the size of the tree.
    const int size = state_.end[node] - node;
    const bool is_turn = size > 1 && stream_.uniform() < (node == 0 ? 0.25 : 2.0 / size);
    for (int column = values.first_brownian(); column < NodeValues::kFirstTrait; ++column) {
      if (!values[column].is_latent) continue;
      if (node > 0 || is_turn) shift_node(column, node);
      if (is_turn) shift_subtree(column, node);
    }
    if (!state_.ages.are_free() || size == 1) continue;
    if (node > 0) move_age(node);
    if (is_turn) scale_subtree_ages(node);
    if (is_turn && node == 0 && state_.ages.are_calibrated()) scale_root_age();
  }
  if (!values.classes().empty() && values[NodeValues::kEffect].is_latent) {
    const int index = stream_.below(static_cast<int>(values.classes().size()) + 2);
    if (index <= std::ssize(values.classes())) {
      shift_class(index);
    } else {
      shift_subtree(NodeValues::kEffect, 0);
    }
  }

  for (int column = NodeValues::kFirstTrait; column < values.size(); ++column) draw_trait(column);
  draw_covariance();
  posterior_.refresh();
  const int target = values.first_brownian() + stream_.below(state_.covariance.size());
  if (state_.covariance.is_free() && values[target].is_latent) {
    shear_with_covariance(target, target);
    const int source = values.first_brownian() + stream_.below(state_.covariance.size());
    if (source != target) shear_with_covariance(target, source);
  }
}

double DatedMoves::prior_precision(int column, int node) const {
  double weights = node > 0 ? 1 / state_.ages.duration(node) : 0;
  for (int child = node + 1; child < state_.end[node]; child = state_.end[child])
    weights += 1 / state_.ages.duration(child);
  const int dimension = column - state_.values.first_brownian();
  return weights * state_.covariance.precision(dimension, dimension);
}

double DatedMoves::events_around(int node) const {
  double events = response_.events(node);
  for (int child = node + 1; child < state_.end[node]; child = state_.end[child]) events += response_.events(child);
  return events;
}

void DatedMoves::shift_node(int column, int node) {
  double& value = state_.values[column].values[node];
  tuned(column, node, 1 / std::sqrt(prior_precision(column, node) + events_around(node) / 4), [&](double step) {
    const double old = value;
    value += step;
    if (posterior_.accept_at_node(node, 0, stream_)) return true;
    value = old;
    return false;
  });
}

void DatedMoves::shift_subtree(int column, int node) {
  const int dimension = column - state_.values.first_brownian();
  const double deviation =
      node == 0 ? 0.2
                : 1 / std::sqrt(state_.covariance.precision(dimension, dimension) / state_.ages.duration(node) +
                                events_around(node));
  tuned(kShiftSubtree + column, node, deviation, [&](double step) {
    return try_in_subtree(state_.values[column].values, node, [&](std::span<double> values) {
      for (double& value : values) value += step;
      return posterior_.accept_in_subtree(node, 0, stream_);
    });
  });
}

// One past the last class is the background.
void DatedMoves::shift_class(int index) {
  const auto& classes = state_.values.classes();
  const int mark = index < std::ssize(classes) ? state_.tree.nodes[classes[index].front()].mark : 0;
  tuned(kShiftClass, index, 0.2, [&](double step) {
    return try_in_subtree(state_.values[NodeValues::kEffect].values, 0, [&](std::span<double> values) {
      for (int node = 0; node < state_.tree.size(); ++node)
        values[node] += (node == 0 ? 0 : state_.tree.nodes[node].mark) == mark ? step : 0;
      return posterior_.accept_in_subtree(0, 0, stream_);
    });
  });
}

// On the log ratio of the gaps to the oldest child and to the parent.
void DatedMoves::move_age(int node) {
  std::vector<double>& ages = state_.ages.relative;
  double floor = 0;
  for (int child = node + 1; child < state_.end[node]; child = state_.end[child]) floor = std::max(floor, ages[child]);
  const double ceiling = ages[state_.parent[node]];
  tuned(kAge, node, 1 / std::sqrt(1 + response_.events(node) / 2), [&](double step) {
    const double old = ages[node];
    const double below = (old - floor) * std::exp(step);
    const double shrink = (ceiling - floor) / (below + ceiling - old);
    ages[node] = floor + below * shrink;
    if (posterior_.accept_at_node(node, step + 2 * std::log(shrink), stream_)) return true;
    ages[node] = old;
    return false;
  });
}

// Older nodes and slower mutation give the same lengths. At the root, the others keep their calibrated ages.
void DatedMoves::scale_subtree_ages(int node) {
  NodeAges& ages = state_.ages;
  NodeValues::Column& rates = state_.values[NodeValues::kRate];
  tuned(kSubtreeAges, node, 0.05, [&](double step) {
    const double factor = std::exp(step);
    const double old_root_age = ages.root_age;
    double log_jacobian = 0;
    if (node == 0 && ages.are_calibrated()) {
      ages.root_age /= factor;
      log_jacobian -= step;
    }
    const bool accepted = try_in_subtree(ages.relative, node, [&](std::span<double> subtree_ages) {
      for (double& age : subtree_ages.subspan(node == 0 ? 1 : 0)) {
        age *= factor;
        log_jacobian += age > 0 ? step : 0;
      }
      return try_in_subtree(rates.values, node, [&](std::span<double> log_rates) {
        for (double& log_rate : log_rates.subspan(1)) log_rate -= rates.is_latent ? step : 0;
        return posterior_.accept_in_subtree(node, log_jacobian, stream_);
      });
    });
    if (!accepted) ages.root_age = old_root_age;
    return accepted;
  });
}

void DatedMoves::scale_root_age() {
  double& root_age = state_.ages.root_age;
  tuned(kAge, 0, 0.05, [&](double step) {
    const double old = root_age;
    root_age *= std::exp(step);
    if (posterior_.accept_in_subtree(0, step, stream_)) return true;
    root_age = old;
    return false;
  });
}

// Given the other columns, a trait is a Brownian process with a known drift on each branch. One pass up gathers what
// the tips say of each node, and one pass down draws all nodes together.
void DatedMoves::draw_trait(int column) {
  const NodeValues& values = state_.values;
  NodeValues::Column& trait = state_.values[column];
  const int first = values.first_brownian();
  const double variance_rate = 1 / state_.covariance.precision(column - first, column - first);
  messages_.assign(state_.tree.size(), {});
  for (int node = state_.tree.size() - 1; node > 0; --node) {
    Message& own = messages_[node];
    const int parent = state_.parent[node];
    for (int j = first; j < values.size(); ++j) {
      const double change = j == column ? 0 : values[j].values[node] - values[j].values[parent];
      own.drift -= variance_rate * state_.covariance.precision(column - first, j - first) * change;
    }
    own.variance = variance_rate * state_.ages.duration(node);
    const bool is_known = trait.is_free[node] == 0;
    const double share = is_known ? 1 / own.variance : 1 / (1 + own.variance * own.precision);
    const double precision = is_known ? 1 : own.precision;
    messages_[parent].precision += share * precision;
    messages_[parent].weighted_mean +=
        share * ((is_known ? trait.values[node] : own.weighted_mean) - precision * own.drift);
  }

  messages_[0].variance = trait.root_prior.deviation * trait.root_prior.deviation;
  for (int node = 0; node < state_.tree.size(); ++node) {
    if (trait.is_free[node] == 0) continue;
    const Message& own = messages_[node];
    const double expected = node == 0 ? trait.root_prior.mean : trait.values[state_.parent[node]] + own.drift;
    const double variance = own.variance / (1 + own.variance * own.precision);
    trait.values[node] =
        expected + variance * (own.weighted_mean - own.precision * expected) + std::sqrt(variance) * stream_.normal();
  }
}

void DatedMoves::draw_covariance() {
  const NodeValues& values = state_.values;
  const int size = state_.covariance.size();
  std::vector<double> scatter(static_cast<std::size_t>(size) * size);
  std::vector<double> change(size);
  for (int node = 1; node < state_.tree.size(); ++node) {
    const double weight = 1 / state_.ages.duration(node);
    for (int i = 0; i < size; ++i) {
      const std::vector<double>& column = values[values.first_brownian() + i].values;
      change[i] = column[node] - column[state_.parent[node]];
      for (int j = 0; j <= i; ++j) scatter[j * size + i] = scatter[i * size + j] += weight * change[i] * change[j];
    }
  }
  state_.covariance.update(scatter, state_.tree.size() - 1, stream_);
}

// Where the data say little, the values and their covariance pin each other. This moves both at once, and leaves the
// standardised changes as they are. The values' Jacobian cancels the determinant that the posterior's terms leave out.
void DatedMoves::shear_with_covariance(int target, int source) {
  Covariance& covariance = state_.covariance;
  const int i = target - state_.values.first_brownian();
  const int j = source - state_.values.first_brownian();
  const double deviation = i == j ? 0.1 : 0.1 / std::sqrt(covariance.precision(i, i) * covariance.variance(j));
  tuned(i == j ? kScaleColumn : kShearColumn, target, deviation, [&](double step) {
    const double amount = i == j ? std::expm1(step) : step;
    const double log_prior_ratio = covariance.shear(i, j, amount);
    const std::vector<double>& from = state_.values[source].values;
    const bool accepted = try_in_subtree(state_.values[target].values, 0, [&](std::span<double> values) {
      for (std::size_t node = 1; node < values.size(); ++node) values[node] += amount * (from[node] - from[0]);
      return posterior_.accept_in_subtree(0, log_prior_ratio, stream_);
    });
    if (!accepted) covariance.undo();
    return accepted;
  });
}

}  // namespace codonbayes
