#include "node_slides.hpp"

#include <algorithm>
#include <cmath>

namespace codonbayes {
namespace {

/// The posterior of the lengths given merged histories. It is exp(-rate * length) for each branch, times a power of the
/// length of each path and of each single branch.
class PathPosterior {
 public:
  PathPosterior(const SiteTrees& trees, std::span<const MergedPaths::Path> paths,
                std::span<const RateStatistic> branches, const LengthPrior& prior, std::span<double> lengths)
      : lengths_(lengths), rates_(lengths.size()), paths_through_(lengths.size()) {
    const auto add_path = [&](int top, int bottom, double power) {
      Path path{power, 0};
      for (int node = bottom; node >= top; node = trees.parent(node)) {
        path.length += lengths[node];
        paths_through_[node].push_back(paths_.size());
      }
      paths_.push_back(path);
    };
    for (int node = 1; node < trees.nodes(); ++node) {
      rates_[node] = branches[node].exposure + 1 / prior.mean();
      add_path(node, node, branches[node].events + prior.pieces(node) - 1);
    }
    for (const auto [top, bottom, events] : paths) add_path(top, bottom, events);
  }

  /// Lengthens a branch, and shortens some of its children by as much. It is slice sampling (Neal 2003) from the whole
  /// range, which needs no step size.
  void slide(int node, std::span<const int> children, Stream& stream) {
    double low = -lengths_[node];
    double high = INFINITY;
    double rate = rates_[node];
    for (const int child : children) {
      high = std::min(high, lengths_[child]);
      rate -= rates_[child];
    }
    find_changing_paths(node, children);
    const auto log_ratio = [&](double step) {
      double sum = -rate * step;
      for (const auto [path, sign] : changing_)
        sum += paths_[path].power * std::log1p(sign * step / paths_[path].length);
      return sum;
    };

    const double level = -stream.exponential();
    const auto draw = [&] { return low + (high - low) * stream.uniform(); };
    double step = draw();
    for (; step != 0 && !(log_ratio(step) > level); step = draw()) (step < 0 ? low : high) = step;

    lengths_[node] += step;
    for (const int child : children) lengths_[child] -= step;
    for (const auto [path, sign] : changing_) paths_[path].length += sign * step;
  }

 private:
  struct Path {
    double power;
    double length;
  };
  struct Change {
    std::size_t path;
    double sign;
  };

  void find_changing_paths(int node, std::span<const int> children) {
    changing_.clear();
    for (const std::size_t path : paths_through_[node]) {
      const auto has_path = [&](int child) { return std::ranges::binary_search(paths_through_[child], path); };
      if (std::ranges::none_of(children, has_path)) changing_.push_back({path, 1});
    }
    for (const int child : children) {
      for (const std::size_t path : paths_through_[child]) {
        if (!std::ranges::binary_search(paths_through_[node], path)) changing_.push_back({path, -1});
      }
    }
  }

  std::span<double> lengths_;
  std::vector<double> rates_;
  std::vector<Path> paths_;
  std::vector<std::vector<std::size_t>> paths_through_;
  std::vector<Change> changing_;
};

}  // namespace

NodeSlides::NodeSlides(const SiteTrees& trees, std::span<const int> branch_class) : may_join_(trees.nodes()) {
  // Below this share, the overrelaxation that a slide undoes is worth more than the slide.
  constexpr double kLeastShareAlone = 0.2;
  for (int node = 1; node < trees.nodes(); ++node) {
    const int parent = trees.parent(node);
    const bool same_process = branch_class.empty() || branch_class[node] == branch_class[parent];
    may_join_[node] =
        static_cast<std::uint8_t>(parent > 0 && same_process && trees.share_alone(node) >= kLeastShareAlone);
    any_ = any_ || may_join_[node] != 0;
  }
}

void NodeSlides::update(std::vector<RateStatistic> branches, const ExitRate& exit, const LengthPrior& prior,
                        Histories& histories, std::span<double> lengths, Stream& stream) const {
  const SiteTrees& trees = histories.trees();
  const MergedPaths merged(histories, may_join_, lengths);
  merged.share_out(exit, branches);
  PathPosterior posterior(trees, merged.paths(), branches, prior, lengths);
  std::vector<int> children;
  for (int node = 1; node < trees.nodes(); ++node) {
    children.clear();
    for (int child = node + 1; child < trees.end(node); child = trees.end(child)) {
      if (may_join_[child] != 0) children.push_back(child);
    }
    for (const int& child : children) posterior.slide(node, {&child, 1}, stream);
    if (children.size() > 1) posterior.slide(node, children, stream);
  }
  merged.lay_on(lengths, histories);
}

}  // namespace codonbayes
