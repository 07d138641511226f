#include "dated_posterior.hpp"

#include <numeric>

namespace codonbayes {
namespace {

Covariance make_covariance(Declarations& declared, const Settings& settings, const NodeValues& values) {
  std::vector<std::string> names;
  std::vector<double> units;
  for (int column = values.first_brownian(); column < values.size(); ++column) {
    names.push_back(values[column].name);
    units.push_back(values[column].unit);
  }
  return {declared, settings, names, std::move(units)};
}

}  // namespace

DatedTree::DatedTree(Declarations& declared, const Settings& settings, const Dataset& data, Effect effect)
    : tree(data.tree),
      end(tree.subtree_ends()),
      values(declared, settings, data, effect),
      ages(declared, settings, tree, data.calibrations),
      covariance(make_covariance(declared, settings, values)) {
  for (const Node& node : tree.nodes) parent.push_back(node.parent);
}

DatedPosterior::DatedPosterior(const DatedTree& state, BranchResponse& response, const SiteProfiles& profiles)
    : state_(state),
      response_(response),
      profiles_(profiles),
      all_nodes_(state.tree.size()),
      terms_(state.tree.size()),
      proposed_(state.tree.size()),
      change_(state.covariance.size()) {
  std::iota(all_nodes_.begin(), all_nodes_.end(), 0);
  refresh();
}

void DatedPosterior::refresh() {
  for (const int node : all_nodes_) terms_[node] = node == 0 ? root_term() : branch_term(node);
  path_term_ = path_term();
}

double DatedPosterior::root_term() {
  const NodeValues& values = state_.values;
  const NodeValues::Column& effect = values[NodeValues::kEffect];
  if (effect.values[0] != last_root_effect_) {
    last_root_effect_ = effect.values[0];
    last_root_effect_term_ = response_.root_log_likelihood(last_root_effect_) +
                             (values.is_relative_to_root() ? profiles_.log_density_if_scaled(last_root_effect_)
                                                           : effect.root_prior.log_density(last_root_effect_));
  }
  double term = last_root_effect_term_ + state_.ages.log_prior(0);
  for (int column = NodeValues::kRate; column < values.size(); ++column) {
    term += values[column].root_prior.log_density(values[column].values[0]);
  }
  for (int index = 0; index < std::ssize(values.classes()); ++index) {
    term += values.class_prior().log_density(values.class_log_ratio(index));
  }
  return term;
}

double DatedPosterior::branch_term(int node) {
  const NodeValues& values = state_.values;
  const int parent = state_.parent[node];
  const double duration = state_.ages.relative[parent] - state_.ages.relative[node];
  if (!(duration > 0) || !values.is_within_limit(node)) return -INFINITY;

  const int dimensions = state_.covariance.size();
  double half_square = 0;
  for (int i = 0; i < dimensions; ++i) {
    const double* const column = values[values.first_brownian() + i].values.data();
    change_[i] = column[node] - column[parent];
    double weighted = state_.covariance.precision(i, i) * change_[i] / 2;
    for (int j = 0; j < i; ++j) weighted += state_.covariance.precision(i, j) * change_[j];
    half_square += change_[i] * weighted;
  }
  const double log_duration = std::log(duration);
  return -half_square / duration - dimensions * log_duration / 2 + state_.ages.log_prior(node) +
         response_.log_likelihood(node, values.log_effect_of_branch(node, parent),
                                  log_duration + values.log_rate_of_branch(node, parent));
}

double DatedPosterior::path_term() {
  const NodeValues& values = state_.values;
  const int second = state_.end[1];
  const auto length = [&](int node) {
    return state_.ages.duration(node) * std::exp(values.log_rate_of_branch(node, 0));
  };
  return response_.path_log_likelihood(values[NodeValues::kEffect].values[0],
                                       {values.log_effect_of_branch(1, 0), values.log_effect_of_branch(second, 0)},
                                       {length(1), length(second)});
}

bool DatedPosterior::accept(std::span<const int> nodes, double log_hastings, Stream& stream) {
  double log_ratio = log_hastings;
  for (const int node : nodes) {
    proposed_[node] = node == 0 ? root_term() : branch_term(node);
    if (proposed_[node] == -INFINITY) return false;
    log_ratio += proposed_[node] - terms_[node];
  }
  // The nodes come each before its children, so the first is the nearest to the root.
  const double path = state_.parent[nodes.front()] <= 0 ? path_term() : path_term_;
  if (!stream.accept(log_ratio + path - path_term_)) return false;
  path_term_ = path;
  for (const int node : nodes) terms_[node] = proposed_[node];
  return true;
}

bool DatedPosterior::accept_at_node(int node, double log_hastings, Stream& stream) {
  // Every node's limit and calibration depend on the root.
  if (node == 0) return accept_in_subtree(0, log_hastings, stream);
  family_.assign(1, node);
  for (int child = node + 1; child < state_.end[node]; child = state_.end[child]) family_.push_back(child);
  return accept(family_, log_hastings, stream);
}

bool DatedPosterior::accept_in_subtree(int node, double log_hastings, Stream& stream) {
  return accept(std::span(all_nodes_).subspan(node, state_.end[node] - node), log_hastings, stream);
}

}  // namespace codonbayes
