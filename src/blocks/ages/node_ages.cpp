#include "node_ages.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "codonbayes/core/error.hpp"

namespace codonbayes {
namespace {

/// Top down, each node between its floor and the lesser of its ceiling and its parent's age. Under the uniform law, a
/// node is the oldest of the inner nodes in its subtree.
std::vector<double> draw_relative(const Tree& tree, const std::vector<double>& floors,
                                  const std::vector<double>& ceilings, Stream& stream) {
  std::vector<int> inner_nodes(tree.size());
  for (int node = tree.size() - 1; node > 0; --node) {
    if (!tree.is_tip(node)) inner_nodes[tree.nodes[node].parent] += ++inner_nodes[node];
  }
  std::vector<double> relative(tree.size());
  relative[0] = 1;
  for (int node = 1; node < tree.size(); ++node) {
    if (tree.is_tip(node)) continue;
    const double ceiling = std::min(ceilings[node], relative[tree.nodes[node].parent]);
    relative[node] = floors[node] + (ceiling - floors[node]) * std::pow(stream.uniform(), 1.0 / inner_nodes[node]);
  }
  return relative;
}

}  // namespace

const Dataset& require_rooted(const Dataset& data) {
  const int children = data.tree.child_counts()[0];
  if (children == 2) return data;
  throw InputError({"tree"},
                   fmt::format("the tree is unrooted: {} branches meet at its base, and ages need a root", children),
                   "name the taxa on one side of the root with --outgroup TAXON[,TAXON], or give a rooted tree");
}

std::vector<double> draw_uniform_ages(const Tree& tree, Stream& stream) {
  return draw_relative(tree, std::vector<double>(tree.size(), 0), std::vector<double>(tree.size(), 1), stream);
}

void draw_until_accepted(const Tree& tree, const std::function<bool()>& attempt) {
  constexpr long kMostNodeDraws = 100'000'000;
  for (long drawn = 0; drawn < kMostNodeDraws; drawn += tree.size()) {
    if (attempt()) return;
  }
  throw InputError({"--calibrations"}, "the calibrations are too narrow for ages that meet them to be drawn at random",
                   "simulate on a dated tree instead, such as one from a run with --prior-only");
}

std::vector<Option> NodeAges::options() {
  return {
      {"fixed-ages", false, "take the ages from the lengths of the tree, which must be ultrametric"},
      {"calibration-tail", 0.025, "share of a calibration's own density beyond each bound; 0 makes bounds hard", 0,
       0.25},
  };
}

NodeAges::NodeAges(Declarations& declared, const Settings& settings, const Tree& tree,
                   const std::vector<Calibration>& calibrations, bool keeps_unit)
    : relative(tree.size()),
      tree_(tree),
      bounds_(tree.size()),
      are_free_(!std::get<bool>(settings.at("fixed-ages"))),
      are_calibrated_(!calibrations.empty()),
      keeps_unit_(keeps_unit) {
  for (const Calibration& calibration : calibrations) {
    if (calibration.lower == calibration.upper) {
      throw InputError({"TREE"}, fmt::format("the exact age @{} is for 'codonbayes fit' alone", calibration.lower),
                       "give the node bounds, as in 'B(0.06,0.08)'");
    }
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
        fmt::format(
            "add a row for {} and {} with an upper bound, or in a tree with calibrations label the root 'U(AGE)'",
            tree.nodes[first].name, tree.nodes[last].name));
  }
  if (!are_free_) take_from_lengths();

  declared.hidden("relative_age", relative);
  declared.hidden("root_age", {&root_age, 1});
  declared.derived({"age",
                    "age of the node",
                    are_calibrated_            ? "that of the calibrations"
                    : keeps_unit && !are_free_ ? "that of the tree"
                                               : "the root's age",
                    {"node"},
                    Monitor::kSupporting,
                    "",
                    "nodes",
                    "age"},
                   [this] { return absolute(); });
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
  if (keeps_unit_) root_age = height;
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
  std::ranges::copy(draw_relative(tree_, floors, ceilings, stream), relative.begin());
}

void NodeAges::draw_from_prior(Stream& stream) {
  if (tree_.has_lengths() && !are_calibrated_) return take_from_lengths();
  draw_until_accepted(tree_, [&] {
    if (are_calibrated_) root_age = bounds_[0].draw(stream);
    std::ranges::copy(draw_uniform_ages(tree_, stream), relative.begin());
    double log_density = 0;
    for (int node = 1; node < tree_.size(); ++node) log_density += log_prior(node);
    return stream.accept(log_density);
  });
}

std::vector<double> NodeAges::absolute() const {
  std::vector<double> ages = relative;
  for (double& age : ages) age *= root_age;
  return ages;
}

}  // namespace codonbayes
