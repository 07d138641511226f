#pragma once

#include <span>
#include <vector>

#include "ages/node_ages.hpp"
#include "branch_response.hpp"
#include "covariance.hpp"
#include "node_values.hpp"

namespace codonbayes {

/// The state of a dated tree.
struct DatedTree {
  DatedTree(Declarations& declared, const Settings& settings, const Dataset& data, Effect effect);

  Tree tree;
  std::vector<int> parent;
  std::vector<int> end;  ///< Of each node's subtree.
  NodeValues values;
  NodeAges ages;
  Covariance covariance;
};

/// The log density of a dated tree given the histories, up to the determinant of the covariance and its prior. It keeps
/// a term for each node, so that testing a change costs only the terms that it touches.
///
/// With free profiles, the root's log population size is allowed to leave 0. A state in which it is u stands for the
/// one with u taken from all nodes and the log fitnesses multiplied by exp(u), which has the same rates. So the moves
/// can follow that ridge without rebuilding any table.
class DatedPosterior {
 public:
  DatedPosterior(const DatedTree& state, BranchResponse& response, const SiteProfiles& profiles);

  /// After a change that was not tested.
  void refresh();

  // The Metropolis tests of a change already made to the state. If one fails, the caller undoes the change.
  [[nodiscard]] bool accept_at_node(int node, double log_hastings, Stream& stream);
  [[nodiscard]] bool accept_in_subtree(int node, double log_hastings, Stream& stream);

 private:
  [[nodiscard]] double root_term();
  [[nodiscard]] double branch_term(int node);
  [[nodiscard]] double path_term();
  [[nodiscard]] bool accept(std::span<const int> nodes, double log_hastings, Stream& stream);

  const DatedTree& state_;
  BranchResponse& response_;
  const SiteProfiles& profiles_;
  std::vector<int> all_nodes_;
  std::vector<int> family_;
  std::vector<double> terms_;
  std::vector<double> proposed_;
  std::vector<double> change_;
  double path_term_ = 0;
  double last_root_effect_ = NAN;
  double last_root_effect_term_ = 0;
};

}  // namespace codonbayes
