#include "age_prior.hpp"

#include <algorithm>
#include <cmath>

#include "codonbayes/numeric/special.hpp"
#include "codonbayes/parameters/layout_options.hpp"

namespace codonbayes {

std::vector<Option> AgePrior::options() {
  return {
      {"calibration-offset", 0.1, "above a lower bound alone, where the Cauchy density peaks, relative to it", 0, 100},
      {"calibration-spread", 1.0, "that density's scale, relative to the bound", 1e-3, 100},
      {"prior-ages", std::string("conditional"),
       "how calibrations join the birth-death process: conditional or multiplicative"},
      {"prior-time-unit", 0.0, "unit of time of the priors, in that of the calibrations; 0 is the root's age", 0, 1e12},
      {"prior-birth", 1.0, "rate of speciation", 0, 1e3},
      {"prior-death", 1.0, "rate of extinction", 0, 1e3},
      {"prior-sampling", 0.1, "share of the living species that is in the tree", 1e-9, 1},
  };
}

AgePrior::AgePrior(const Settings& settings, const Tree& tree, const std::vector<Calibration>& calibrations)
    : tree_(tree), is_calibrated_(!calibrations.empty()), bounds_(tree.size()), is_anchor_(tree.size()) {
  const auto real = [&](const char* name) { return std::get<double>(settings.at(name)); };
  process_ = {real("prior-birth"), real("prior-death"), real("prior-sampling")};
  unit_ = {real("prior-time-unit")};
  const std::string construction = chosen_word(settings, "prior-ages", {"conditional", "multiplicative"});
  is_anchor_[0] = 1;
  for (const Calibration& calibration : calibrations) {
    bounds_[calibration.node] = {calibration, real("calibration-tail"),
                                 AgeBounds::Cauchy{real("calibration-offset"), real("calibration-spread")}};
    if (construction == "conditional") is_anchor_[calibration.node] = 1;
  }
  for (int node = 0; node < tree.size(); ++node) {
    if (!tree.is_tip(node)) inner_nodes_.push_back(node);
  }
}

double AgePrior::log_density_of(int node, double age, double unit) const {
  return bounds_[node].log_density(age) + (is_anchor_[node] != 0 ? 0 : process_.log_density(age / unit));
}

// Between two anchors, the other nodes are the order statistics of independent draws.
void AgePrior::count(Density& density, std::span<const double> ages) const {
  auto& [anchors, log_masses, counts, of_nodes, of_counts] = density;
  anchors.clear();
  for (const int node : inner_nodes_) {
    if (is_anchor_[node] != 0) anchors.push_back(ages[node]);
  }
  std::ranges::sort(anchors);
  counts.assign(anchors.size(), 0);
  for (const int node : inner_nodes_) {
    if (is_anchor_[node] == 0) ++counts[std::ranges::lower_bound(anchors, ages[node]) - anchors.begin()];
  }
  const double unit = unit_.at(ages[0]);
  log_masses.resize(anchors.size());
  of_counts = 0;
  for (std::size_t at = 0; at < anchors.size(); ++at) {
    log_masses[at] = std::log(unit) + process_.log_mass(at == 0 ? 0 : anchors[at - 1] / unit, anchors[at] / unit);
    if (counts[at] > 0) of_counts += log_gamma_function(counts[at] + 1) - counts[at] * log_masses[at];
  }
}

AgePrior::Density AgePrior::density(std::span<const double> ages) const {
  Density result;
  update(result, ages, ages, 0, tree_.size());
  return result;
}

void AgePrior::update(Density& density, std::span<const double> before, std::span<const double> ages, int first,
                      int last) const {
  const double unit = unit_.at(ages[0]);
  if (first == 0) {
    density.of_nodes = 0;
    for (const int node : inner_nodes_) density.of_nodes += log_density_of(node, ages[node], unit);
    return count(density, ages);
  }
  const std::span<const int> moved(std::ranges::lower_bound(inner_nodes_, first),
                                   std::ranges::lower_bound(inner_nodes_, last));
  for (const int node : moved)
    density.of_nodes += log_density_of(node, ages[node], unit) - log_density_of(node, before[node], unit);
  if (std::ranges::any_of(moved, [&](int node) { return is_anchor_[node] != 0; })) return count(density, ages);
  for (const int node : moved) {
    const auto from = std::ranges::lower_bound(density.anchors, before[node]) - density.anchors.begin();
    const auto to = std::ranges::lower_bound(density.anchors, ages[node]) - density.anchors.begin();
    if (from == to) continue;
    density.of_counts += std::log(static_cast<double>(++density.counts[to]) / density.counts[from]--) +
                         density.log_masses[from] - density.log_masses[to];
  }
}

bool AgePrior::fill_between_anchors(std::span<const double> ranks, std::span<double> ages, Stream& stream) const {
  std::vector<int> by_rank = inner_nodes_;
  std::ranges::sort(by_rank, {}, [&](int node) { return ranks[node]; });
  const double unit = unit_.at(ages[0]);
  double floor = 0;
  std::vector<double> shares;
  for (std::size_t at = 0; at < by_rank.size(); ++at) {
    if (is_anchor_[by_rank[at]] == 0) {
      shares.push_back(stream.uniform());
      continue;
    }
    const double ceiling = ages[by_rank[at]];
    if (ceiling <= floor) return false;
    std::ranges::sort(shares);
    for (std::size_t other = 0; other < shares.size(); ++other)
      ages[by_rank[at - shares.size() + other]] = unit * process_.quantile(shares[other], floor / unit, ceiling / unit);
    shares.clear();
    floor = ceiling;
  }
  return true;
}

// Given the anchors, every order of the nodes that agrees with them has the same mass.
std::vector<double> AgePrior::draw(Stream& stream) const {
  std::vector<double> ages(tree_.size());
  draw_until_accepted(tree_, [&] {
    for (const int node : inner_nodes_) {
      if (is_anchor_[node] != 0) ages[node] = is_calibrated_ ? bounds_[node].draw(stream) : 1;
    }
    if (!fill_between_anchors(draw_uniform_ages(tree_, stream), ages, stream)) return false;
    double log_density = 0;
    for (const int node : inner_nodes_)
      log_density += is_anchor_[node] != 0 ? 0 : bounds_[node].log_density(ages[node]);
    return stream.accept(log_density);
  });
  return ages;
}

}  // namespace codonbayes
