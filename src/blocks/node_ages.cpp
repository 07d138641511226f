#include "node_ages.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "codonbayes/core/error.hpp"

namespace codonbayes {

std::vector<Option> NodeAges::options() {
  return {
      {"fixed-ages", false, "take the ages from the lengths of the tree, which must be ultrametric"},
      {"calibration-tail", 0.025, "share of a calibration's own density beyond each bound; 0 makes bounds hard", 0,
       0.25},
  };
}

NodeAges::NodeAges(Declarations& declared, const Settings& settings, const Tree& tree,
                   const std::vector<Calibration>& calibrations)
    : relative(tree.size()),
      tree_(tree),
      bounds_(tree.size()),
      are_free_(!std::get<bool>(settings.at("fixed-ages"))),
      are_calibrated_(!calibrations.empty()) {
  for (const Calibration& calibration : calibrations) {
    bounds_[calibration.node] = {calibration, std::get<double>(settings.at("calibration-tail"))};
  }
  if (are_calibrated_ && !are_free_) {
    throw InputError({"--fixed-ages"}, "calibrations have no effect on fixed ages",
                     "leave out either this or --calibrations");
  }
  if (are_calibrated_ && std::isinf(bounds_[0].upper())) {
    const auto [first, last] = spanning_tips(tree)[0];
    throw InputError(
        {"--calibrations"}, "the root has no upper bound, so nothing limits how old the tree is",
        fmt::format("add a row for {} and {} with an upper bound", tree.nodes[first].name, tree.nodes[last].name));
  }
  if (!are_free_) take_from_lengths();

  declared.hidden("relative_age", relative);
  declared.hidden("root_age", {&root_age, 1});
  declared.derived({"age",
                    "age of the node",
                    are_calibrated_ ? "that of the calibrations" : "the root's age",
                    {"node"},
                    Monitor::kSupporting,
                    "",
                    "nodes",
                    "age"},
                   [this] {
                     std::vector<double> ages = relative;
                     for (double& age : ages) age *= root_age;
                     return ages;
                   });
}

void NodeAges::take_from_lengths() {
  constexpr double kTolerance = 0.01;  // Trees are saved with rounded lengths.
  if (!tree_.has_lengths()) {
    throw InputError({"--fixed-ages"}, "the tree has no branch lengths to take ages from",
                     "give a dated tree, or leave this out");
  }
  std::vector<double> depth(tree_.size());
  int deepest = tree_.size() - 1;
  int shallowest = deepest;
  for (int node = 1; node < tree_.size(); ++node)
    depth[node] = depth[tree_.nodes[node].parent] + tree_.nodes[node].length.value_or(0);
  std::ranges::fill(relative, 0);
  for (int node = tree_.size() - 1; node > 0; --node) {
    double& parent_age = relative[tree_.nodes[node].parent];
    parent_age = std::max(parent_age, relative[node] + tree_.nodes[node].length.value_or(0));
    if (tree_.is_tip(node) && depth[node] > depth[deepest]) deepest = node;
    if (tree_.is_tip(node) && depth[node] < depth[shallowest]) shallowest = node;
  }
  if (depth[shallowest] < (1 - kTolerance) * depth[deepest]) {
    throw InputError(
        {"tree"},
        fmt::format("the tree is not ultrametric: '{}' is {:.6g} from the root, and '{}' is {:.6g}",
                    tree_.nodes[deepest].name, depth[deepest], tree_.nodes[shallowest].name, depth[shallowest]),
        "give a tree whose lengths are times, or one without lengths so that the ages are drawn");
  }
  const double height = relative[0];
  for (double& age : relative) age /= height;
}

// Under the uniform law, a node is the oldest of the inner nodes in its subtree.
void NodeAges::draw_relative(const std::vector<double>& floors, const std::vector<double>& ceilings, Stream& stream) {
  std::vector<int> inner_nodes(tree_.size());
  for (int node = tree_.size() - 1; node > 0; --node) {
    if (!tree_.is_tip(node)) inner_nodes[tree_.nodes[node].parent] += ++inner_nodes[node];
  }
  relative[0] = 1;
  for (int node = 1; node < tree_.size(); ++node) {
    if (tree_.is_tip(node)) continue;
    const double ceiling = std::min(ceilings[node], relative[tree_.nodes[node].parent]);
    relative[node] = floors[node] + (ceiling - floors[node]) * std::pow(stream.uniform(), 1.0 / inner_nodes[node]);
  }
}

void NodeAges::start(Stream& stream) {
  if (!are_free_) return;
  std::vector<double> floors(tree_.size());
  std::vector<double> ceilings(tree_.size());
  for (int node = tree_.size() - 1; node >= 0; --node) {
    floors[node] = std::max(floors[node], bounds_[node].lower());
    if (node > 0) floors[tree_.nodes[node].parent] = std::max(floors[tree_.nodes[node].parent], floors[node]);
  }
  if (are_calibrated_) root_age = floors[0] + (bounds_[0].upper() - floors[0]) * stream.uniform();
  for (int node = 0; node < tree_.size(); ++node) {
    floors[node] /= root_age;
    ceilings[node] = bounds_[node].upper() / root_age;
  }
  draw_relative(floors, ceilings, stream);
}

void NodeAges::draw_from_prior(Stream& stream) {
  constexpr long kMostNodeDraws = 100'000'000;
  if (tree_.has_lengths() && !are_calibrated_) return take_from_lengths();
  const std::vector<double> floors(tree_.size(), 0);
  const std::vector<double> ceilings(tree_.size(), 1);
  for (long drawn = 0; drawn < kMostNodeDraws; drawn += tree_.size()) {
    if (are_calibrated_) root_age = bounds_[0].draw(stream);
    draw_relative(floors, ceilings, stream);
    double log_density = 0;
    for (int node = 1; node < tree_.size(); ++node) log_density += log_prior(node);
    if (stream.accept(log_density)) return;
  }
  throw InputError({"--calibrations"}, "the calibrations are too narrow for ages that meet them to be drawn at random",
                   "simulate on a dated tree instead, such as one from a run with --prior-only");
}

}  // namespace codonbayes
