// The chain rule from the curvature in each branch's own parameters to that in the coordinates.
#include <algorithm>
#include <numeric>

#include "codonbayes/phylo/branch_curvature.hpp"
#include "tree_objective.hpp"

namespace codonbayes {

std::vector<TreeObjective::OwnCoordinate> TreeObjective::own_coordinates(std::size_t part, const Point& point) const {
  constexpr double kStep = 1e-3;
  const std::vector<std::string> names = branch_parameters();
  std::vector<OwnCoordinate> all;
  for (const Slice& slice : slices_) {
    if (!std::ranges::binary_search(slice.parts, part)) continue;
    const std::vector<std::string> free = slice.coordinates.free_names();
    for (std::size_t own = 0; own < free.size(); ++own) {
      const auto name = std::ranges::find(names, free[own]);
      if (name == names.end()) continue;
      const std::size_t place = slice.first + own;
      all.push_back({place, static_cast<int>(name - names.begin()),
                     std::min({kStep, point[place] - bounds_[place].lower, bounds_[place].upper - point[place]})});
    }
  }
  return all;
}

DoubleMatrix TreeObjective::part_curvature(std::size_t part, const Point& point, const Estimates& at,
                                           std::span<const OwnCoordinate> own) const {
  BranchParameters parameters{branch_class_, at.lengths, {}};
  std::vector<int> states;
  for (const double side : own.empty() ? std::vector{0.0} : std::vector{0.0, -1.0, 1.0}) {
    Point moved = point;
    for (const OwnCoordinate& one : own) moved[one.place] += side * one.step;
    DensePart dense = dense_part(part, {parts_at(moved)[part].values, std::vector<double>(at.lengths.size(), 1)});
    parameters.mixtures.push_back(std::move(dense.mixture));
    states = std::move(dense.states);
  }
  const Dataset& data = data_.parts[part].data;
  return branch_curvature(data.tree, data.alignment, symbol_rows(data.alignment, data.code, states), parameters);
}

void TreeObjective::add_hessian_rows(std::size_t part, const Point& point, const Estimates& at,
                                     std::vector<Point>& rows) {
  const std::vector<OwnCoordinate> own = own_coordinates(part, point);
  const DoubleMatrix curvature = part_curvature(part, point, at, own);
  const std::size_t nodes = branch_class_.size();
  const std::size_t kinds = curvature.rows() / nodes;
  const std::size_t set = part % lengths_.size();
  const LengthCoordinates& lengths = *lengths_[set];
  const std::span<const double> here = length_part(point, set);
  const auto first = static_cast<std::size_t>(here.data() - point.data());
  const double rate = rates_at(point)[part];
  const auto add_pulled_back = [&](std::span<const double> where, std::span<const double> by_length, double factor,
                                   Point& row) {
    Point by_coordinate(here.size());
    lengths.pull_back(where, by_length, by_coordinate);
    for (std::size_t place = 0; place < here.size(); ++place)
      row[first + place] += factor * rate * by_coordinate[place];
  };
  // `changes` are those of one kind of parameter along the row's coordinate, by node.
  const auto add_row = [&](std::size_t kind, std::span<const double> changes, Point& row) {
    std::vector<double> response(curvature.columns());
    for (std::size_t node = 1; node < nodes; ++node) {
      if (changes[node] == 0) continue;
      const double* const entries = curvature[static_cast<int>(node * kinds + kind)];
      for (std::size_t other = 0; other < response.size(); ++other) response[other] += changes[node] * entries[other];
    }
    std::vector<double> by_length(nodes);
    std::vector<double> by_class(std::ranges::max(branch_class_) + 1);
    for (std::size_t node = 1; node < nodes; ++node) {
      by_length[node] = response[node * kinds];
      by_class[branch_class_[node]] += response[(node + 1) * kinds - 1];
    }
    row.resize(point.size());
    add_pulled_back(here, by_length, 1, row);
    for (const OwnCoordinate& one : own) row[one.place] += one.per_step() * by_class[one.branch_class];
  };

  std::vector<double> changes(nodes);
  for (const OwnCoordinate& one : own) {
    for (std::size_t node = 1; node < nodes; ++node)
      changes[node] = branch_class_[node] == one.branch_class ? one.per_step() : 0;
    add_row(1, changes, rows[one.place]);
  }
  Slopes slopes;
  part_log_likelihood(part, at, &slopes, Arithmetic::kDouble);
  for (std::size_t place = 0; place < here.size(); ++place) {
    const auto [below, above] = either_side(here, std::span(bounds_).subspan(first), place, 1e-5);
    const double distance = above[place] - below[place];
    std::ranges::transform(lengths.lengths(above), lengths.lengths(below), changes.begin(),
                           [&](double high, double low) { return rate * (high - low) / distance; });
    add_row(0, changes, rows[first + place]);
    add_pulled_back(above, slopes.by_length, 1 / distance, rows[first + place]);
    add_pulled_back(below, slopes.by_length, -1 / distance, rows[first + place]);
  }
}

std::vector<bool> TreeObjective::in_partial_hessian(const Point& point) const {
  // Gradients of nucleotides have kernels of their own, and one for each branch is quicker than this.
  if (data_.whole.alignment.alphabet == Alphabet::kNucleotide) return std::vector<bool>(point.size());
  std::vector<bool> is_in(first_rate_ + free_rates());
  is_in.resize(point.size(), true);
  for (std::size_t part = 0; part < data_.parts.size(); ++part) {
    for (const OwnCoordinate& one : own_coordinates(part, point)) is_in[one.place] = true;
  }
  return is_in;
}

std::vector<Point> TreeObjective::partial_hessian(const Point& point) {
  const std::vector<Estimates> parts = parts_at(point);
  std::vector<Point> rows(point.size());
  for (std::size_t part = 0; part < parts.size(); ++part) add_hessian_rows(part, point, parts[part], rows);
  return rows;
}

}  // namespace codonbayes
