#include "length_coordinates.hpp"

#include <algorithm>
#include <cmath>

namespace codonbayes {
namespace {

class BranchCoordinates final : public LengthCoordinates {
 public:
  BranchCoordinates(const Tree& tree, const std::vector<int>& branch_class, Stretch stretch)
      : nodes_(tree.size()), stretch_(stretch) {
    const int merged = root_branches_merge(tree, branch_class) ? tree.subtree_ends()[1] : 0;
    for (int node = 1; node < tree.size(); ++node)
      (node == merged ? sharers_.front() : sharers_.emplace_back()).push_back(node);
  }

  [[nodiscard]] std::vector<Interval> bounds() const override {
    return {sharers_.size(), {stretch_.coordinate(kLengthRange.lower), stretch_.coordinate(kLengthRange.upper)}};
  }

  void encode(const NamedValues& /*values*/, std::span<const double> lengths, Point& point) const override {
    for (const std::vector<int>& nodes : sharers_) {
      double length = 0;
      for (const int node : nodes) length += lengths[node];
      point.push_back(stretch_.coordinate(std::clamp(length, kLengthRange.lower, kLengthRange.upper)));
    }
  }

  [[nodiscard]] std::vector<double> lengths(std::span<const double> point) const override {
    std::vector<double> lengths(nodes_);
    for (std::size_t place = 0; place < sharers_.size(); ++place) {
      for (const int node : sharers_[place])
        lengths[node] = stretch_.value(point[place]) / static_cast<double>(sharers_[place].size());
    }
    return lengths;
  }

  void pull_back(std::span<const double> point, std::span<const double> by_length,
                 std::span<double> gradient) const override {
    // Merged branches have one derivative, so the first speaks for both.
    for (std::size_t place = 0; place < sharers_.size(); ++place)
      gradient[place] = by_length[sharers_[place].front()] * stretch_.slope(point[place]);
  }

  [[nodiscard]] Information information(std::span<const double> point) const override {
    const int scale = static_cast<int>(point.size());
    Information information{.variables = scale + 1};
    for (int place = 0; place < scale; ++place) {
      information.coordinates.push_back(
          {{place, 1}, {scale, stretch_.value(point[place]) / stretch_.slope(point[place])}});
      information.measured.push_back({{place, std::sqrt(stretch_.knee)}});
    }
    return information;
  }

 private:
  int nodes_;
  Stretch stretch_;
  std::vector<std::vector<int>> sharers_;  ///< For each length, the nodes whose branches share it equally.
};

}  // namespace

std::unique_ptr<LengthCoordinates> free_length_coordinates(const Tree& tree, const std::vector<int>& branch_class,
                                                           Stretch stretch) {
  return std::make_unique<BranchCoordinates>(tree, branch_class, stretch);
}

}  // namespace codonbayes
