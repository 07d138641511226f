#include "codonbayes/phylo/site_by_speed.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "codonbayes/numeric/symmetric_eigen.hpp"
#include "dense_rows.hpp"
#include "polytomy.hpp"

namespace codonbayes {

SiteBySpeed::SiteBySpeed(const Tree& tree, const DenseMixture& mixture, const DoubleMatrix& tip_rows,
                         std::span<const Symbol> symbols)
    : ends_(tree.subtree_ends()), frequencies_(mixture.frequencies), row_of_(tree.size()) {
  const DoubleMatrix& generator = mixture.generators.front();
  const int states = generator.rows();
  std::vector<double> roots;
  for (const double frequency : frequencies_) roots.push_back(std::sqrt(frequency));
  DoubleMatrix symmetric(states, states);
  for (int from = 0; from < states; ++from) {
    for (int to = 0; to <= from; ++to) symmetric[from][to] = generator[from][to] * roots[from] / roots[to];
  }
  const SymmetricEigen eigen = symmetric_eigen(symmetric);
  values_.assign(1, states);
  to_modes_.assign(states, states);
  from_modes_.assign(states, states);
  for (int mode = 0; mode < states; ++mode) {
    values_[0][mode] = std::min(eigen.values[mode], 0.0);
    for (int state = 0; state < states; ++state) {
      from_modes_[mode][state] = eigen.vectors[mode][state] / roots[state];
      to_modes_[state][mode] = eigen.vectors[mode][state] * roots[state];
    }
  }

  std::vector<int> heights(tree.size());
  for (int node = tree.size() - 1; node > 0; --node) {
    int& above = heights[tree.nodes[node].parent];
    above = std::max(above, heights[node] + 1);
  }
  std::vector<std::vector<int>> nodes(heights[0] + 1);
  for (int node = 0; node < tree.size(); ++node) nodes[heights[node]].push_back(node);
  levels_.resize(nodes.size());
  for (std::size_t height = 0; height < nodes.size(); ++height) {
    Level& level = levels_[height];
    level.rows.assign(static_cast<int>(nodes[height].size()), states);
    for (const int node : nodes[height]) {
      row_of_[node] = level.rows[static_cast<int>(level.nodes.size())];
      level.nodes.push_back(node);
      level.lengths.push_back(mixture.lengths[node]);
      if (height == 0) std::ranges::copy(tip_rows.row(symbols[tree.nodes[node].taxon]), row_of_[node]);
    }
  }
  tips_ = levels_[0].rows;
  multiply(tips_, to_modes_, tip_modes_);
}

double SiteBySpeed::log_likelihood(double speed) {
  /// Keeps what rounding makes of an impossible change positive.
  constexpr double kFloor = 1e-60;
  const int states = tips_.columns();
  std::ranges::copy(tips_.all(), levels_[0].rows[0]);
  double exponent = 0;
  const auto join = [&](int node) {
    exponent += join_children_of(
        ends_, node, states, [&](int child) { return row_of_[child]; }, row_of_[node]);
  };
  std::vector<double> times;
  for (Level& level : std::span(levels_).first(levels_.size() - 1)) {
    if (&level == levels_.data()) {
      modes_ = tip_modes_;
    } else {
      for (const int node : level.nodes) join(node);
      multiply(level.rows, to_modes_, modes_);
    }
    times = level.lengths;
    for (double& time : times) time *= speed;
    // Adding exp(t Q) - I keeps the small probabilities of a short branch accurate.
    scale_by_decay(values_[0], times, modes_);
    products().add_product(across(modes_), from_modes_[0], from_modes_.stride(), level.rows[0]);
    for (double& value : level.rows.all()) value = std::abs(value) + kFloor;
  }
  join(0);
  return std::numbers::ln2 * exponent +
         std::log(std::inner_product(frequencies_.begin(), frequencies_.end(), row_of_[0], 0.0));
}

}  // namespace codonbayes
