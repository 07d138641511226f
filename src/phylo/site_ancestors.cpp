#include "site_ancestors.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

#include "codonbayes/numeric/parallel.hpp"
#include "codonbayes/numeric/special.hpp"
#include "polytomy.hpp"
#include "transition_series.hpp"

namespace codonbayes {
namespace {

/// Keeps each message positive, with room in single precision for what multiplies it.
constexpr double kLeastTransition = 1e-24;

/// The product of a row and a matrix, or that with maxima in place of sums.
template <bool kMaximise>
void through_branch(const float* row, const FloatMatrix& matrix, float* product) {
  constexpr int kChunk = FloatMatrix::kPadding;
  for (int first = 0; first < matrix.stride(); first += kChunk) {
    std::array<float, kChunk> sums{};
    for (int state = 0; state < matrix.rows(); ++state) {
      if (row[state] == 0) continue;
      const float* const entries = matrix[state] + first;
      for (int at = 0; at < kChunk; ++at) {
        const float term = row[state] * entries[at];
        sums[at] = kMaximise ? std::max(sums[at], term) : sums[at] + term;
      }
    }
    std::ranges::copy(sums, product + first);
  }
}

}  // namespace

BranchTransitions::BranchTransitions(const DensePart& part)
    : nodes_(part.mixture.lengths.size()), matrices_(nodes_ * part.mixture.weights.size()) {
  const DenseMixture& mixture = part.mixture;
  const int states = static_cast<int>(mixture.frequencies.size());
  parallel_for(mixture.generators.size(), [&](std::size_t generator) {
    TransitionSeries<double> series;
    series.assign(mixture.generators[generator], std::ranges::max(mixture.lengths));
    for (std::size_t place = 0; place < matrices_.size(); ++place) {
      const std::size_t node = place % nodes_;
      if (node == 0 || mixture.generator_of[place / nodes_][part.branch_class[node]] != static_cast<int>(generator))
        continue;
      const DoubleMatrix rows = series.transition(mixture.lengths[node]);
      matrices_[place].assign(states, states);
      for (int to = 0; to < states; ++to) {
        for (int from = 0; from < states; ++from)
          matrices_[place][to][from] = static_cast<float>(std::max(rows[to][from], kLeastTransition));
      }
    }
  });
}

SiteAncestors::SiteAncestors(const Tree& tree, const DenseMixture& mixture, const BranchTransitions& transitions)
    : tree_(tree),
      ends_(tree.subtree_ends()),
      mixture_(mixture),
      transitions_(transitions),
      states_(static_cast<int>(mixture.frequencies.size())),
      classes_(static_cast<int>(mixture.weights.size())),
      sums_(classes_),
      maxima_(classes_) {}

void SiteAncestors::reconstruct(std::span<const CodonSet> allowed) {
  allowed_ = allowed;
  has_data_.assign(tree_.size(), false);
  for (int node = tree_.size() - 1; node > 0; --node) {
    if (tree_.is_tip(node)) has_data_[node] = std::popcount(allowed[node]) < states_;
    if (has_data_[node]) has_data_[tree_.nodes[node].parent] = true;
  }
  searched_ = {0};
  for (int node = 1; node < tree_.size(); ++node) {
    if (has_data_[node] && !tree_.is_tip(node)) searched_.push_back(node);
  }

  std::vector<double> log_weights;
  for (int one = 0; one < classes_; ++one) {
    pass_up(one, /*maximise=*/false, sums_[one]);
    pass_up(one, /*maximise=*/true, maxima_[one]);
    log_weights.push_back(sums_[one].log_weight);
  }
  const double log_likelihood = log_sum_exp(log_weights);
  search_joint(log_likelihood);
  complete_joint();

  marginal.assign(tree_.size(), states_);
  end_probabilities.assign(tree_.size(), 0);
  for (int one = 0; one < classes_; ++one) {
    if (const double share = std::exp(log_weights[one] - log_likelihood); share > 1e-9) pass_down(one, share);
  }
}

void SiteAncestors::pass_up(int site_class, bool maximise, Messages& messages) const {
  auto& [foot, top, log_weight] = messages;
  foot.reshape(tree_.size(), states_);
  top.reshape(tree_.size(), states_);
  std::ranges::fill(foot.all(), 1.0F);
  double exponent = 0;
  const auto join_children = [&](int node) {
    exponent += join_children_of(
        ends_, node, states_, [&](int child) { return messages.top[child]; }, messages.foot[node]);
  };
  for (int node = tree_.size() - 1; node > 0; --node) {
    if (!has_data_[node]) {
      std::ranges::fill(top.row(node), 1.0F);
      continue;
    }
    for (int state = 0; state < states_ && tree_.is_tip(node); ++state)
      foot[node][state] = static_cast<float>(allowed_[node] >> state & 1);
    if (!tree_.is_tip(node)) join_children(node);
    // The meanings of an ambiguous tip are summed over either way.
    (maximise && !tree_.is_tip(node) ? through_branch<true>
                                     : through_branch<false>)(foot[node], transitions_.at(site_class, node), top[node]);
  }
  join_children(0);
  double at_root = 0;
  for (int state = 0; state < states_; ++state) {
    const double term = mixture_.frequencies[state] * foot[0][state];
    at_root = maximise ? std::max(at_root, term) : at_root + term;
  }
  // The root has no branch, but with this row it can be treated as if its parent were in state 0.
  top[0][0] = static_cast<float>(at_root);
  log_weight = std::log(mixture_.weights[site_class]) + std::log(at_root) + std::numbers::ln2 * exponent;
}

void SiteAncestors::pass_down(int site_class, double share) {
  const auto& [foot, top, log_weight] = sums_[site_class];
  const std::vector<double>& frequencies = mixture_.frequencies;
  posterior_.reshape(tree_.size(), states_);
  FloatMatrix rows(2, states_);
  for (int state = 0; state < states_; ++state) posterior_[0][state] = frequencies[state] * foot[0][state] / top[0][0];
  for (int node = 1; node < tree_.size(); ++node) {
    const int parent = tree_.nodes[node].parent;
    const FloatMatrix& transition = transitions_.at(site_class, node);
    end_probabilities[node] += share * posterior_[parent][joint[parent]] / top[node][joint[parent]] *
                               transition[joint[node]][joint[parent]] * foot[node][joint[node]];
    if (tree_.is_tip(node)) continue;
    // The process is reversible, so the matrix that goes up also goes down, between ratios to the frequencies.
    for (int state = 0; state < states_; ++state)
      rows[0][state] = static_cast<float>(posterior_[parent][state] / top[node][state] / frequencies[state]);
    through_branch<false>(rows[0], transition, rows[1]);
    for (int state = 0; state < states_; ++state)
      posterior_[node][state] = frequencies[state] * rows[1][state] * foot[node][state];
    const double total = std::accumulate(posterior_[node], posterior_[node] + states_, 0.0);
    for (double& value : posterior_.row(node)) value /= total;
  }
  for (int node = 0; node < tree_.size(); ++node) {
    for (int state = 0; state < states_ && !tree_.is_tip(node); ++state)
      marginal[node][state] += share * posterior_[node][state];
  }
}

void SiteAncestors::narrow(int node, int state, std::span<const double> before, std::span<double> after) const {
  const int above = node == 0 ? 0 : joint[tree_.nodes[node].parent];
  for (int one = 0; one < classes_; ++one) {
    const float entry =
        node == 0 ? static_cast<float>(mixture_.frequencies[state]) : transitions_.at(one, node)[state][above];
    after[one] = before[one] * (entry * maxima_[one].foot[node][state]) / maxima_[one].top[node][above];
  }
}

double SiteAncestors::follow_class(int site_class, std::span<const double> bounds) {
  std::vector<double> narrowed(bounds.begin(), bounds.end());
  for (const int node : searched_) {
    double best = -1;
    for (int state = 0; state < states_; ++state) {
      const double entry = node == 0 ? mixture_.frequencies[state]
                                     : transitions_.at(site_class, node)[state][joint[tree_.nodes[node].parent]];
      if (const double value = entry * maxima_[site_class].foot[node][state]; value > best) {
        best = value;
        joint[node] = state;
      }
    }
    narrow(node, joint[node], narrowed, narrowed);
  }
  return std::accumulate(narrowed.begin(), narrowed.end(), 0.0);
}

// With one class this is the dynamic programme of Pupko, Pe'er, Shamir and Graur (2000). With several, the sum of the
// classes' own maxima bounds the probability of any completion of some states, and the search is branch and bound.
void SiteAncestors::search_joint(double log_likelihood) {
  constexpr double kBetter = 1 + 1e-4;  // Past rounding, and past ties.
  const int depths = static_cast<int>(searched_.size());
  DoubleMatrix bounds(depths + 1, classes_);
  const double log_scale = std::ranges::max_element(maxima_, {}, &Messages::log_weight)->log_weight;
  for (int one = 0; one < classes_; ++one) bounds[0][one] = std::exp(maxima_[one].log_weight - log_scale);
  const auto bound_at = [&](int depth) { return std::accumulate(bounds[depth], bounds[depth] + classes_, 0.0); };

  joint.assign(tree_.size(), 0);
  std::vector<int> best_states = joint;
  double best = 0;
  for (int one = 0; one < classes_; ++one) {
    if (const double value = follow_class(one, bounds.row(0)); value > best) {
      best = value;
      best_states = joint;
    }
  }

  int depth = bound_at(0) > best * kBetter ? 0 : -1;
  joint[0] = -1;
  for (long visits = 0; depth >= 0 && visits < 1000 + 50L * depths;) {
    const int node = searched_[depth];
    if (++joint[node] == states_) {
      --depth;
      continue;
    }
    narrow(node, joint[node], bounds.row(depth), bounds.row(depth + 1));
    if (!(bound_at(depth + 1) > best * kBetter)) continue;
    ++visits;
    if (depth + 1 < depths) {
      joint[searched_[++depth]] = -1;
    } else {
      best = bound_at(depths);
      best_states = joint;
    }
  }
  joint = std::move(best_states);
  summary = {std::min(1.0, best * std::exp(log_scale - log_likelihood)), depth < 0};
}

void SiteAncestors::complete_joint() {
  const int likeliest = static_cast<int>(std::ranges::max_element(sums_, {}, &Messages::log_weight) - sums_.begin());
  for (int node = 1; node < tree_.size(); ++node) {
    if (has_data_[node] && !tree_.is_tip(node)) continue;
    const int above = joint[node] = joint[tree_.nodes[node].parent];
    if (!has_data_[node] || (allowed_[node] >> above & 1) != 0) continue;
    float best = -1;
    for (int state = 0; state < states_; ++state) {
      const float entry = transitions_.at(likeliest, node)[state][above];
      if ((allowed_[node] >> state & 1) == 0 || entry <= best) continue;
      best = entry;
      joint[node] = state;
    }
  }
}

}  // namespace codonbayes
