#include "class_pass.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <numbers>
#include <type_traits>

#include "branch_queues.hpp"
#include "dense_rows.hpp"
#include "polytomy.hpp"

namespace codonbayes {
namespace {

/// What a traversal needs only while it lasts. All on a thread share it, so it stays in the cache.
template <typename Real>
struct PassScratch {
  TransitionQueue<Real> transitions;
  GradientQueue<Real> gradients;
  PaddedMatrix<Real> foot;  ///< It is as quick to make again as to fetch.
  PaddedMatrix<Real> balance;
  std::vector<PaddedMatrix<Real>> posteriors;  ///< By depth.
};

template <typename Real>
PassScratch<Real>& pass_scratch(const std::vector<double>& frequencies) {
  thread_local PassScratch<Real> scratch;
  scratch.balance.assign(2, static_cast<int>(frequencies.size()));
  for (std::size_t state = 0; state < frequencies.size(); ++state) {
    scratch.balance[0][state] = static_cast<Real>(frequencies[state]);
    scratch.balance[1][state] = static_cast<Real>(1 / frequencies[state]);
  }
  return scratch;
}

/// It never loses rows, since growing again would fill them with zeros.
template <typename Real>
PaddedMatrix<Real>& with_room(PaddedMatrix<Real>& matrix, const ClassTask<Real>& task, int node) {
  if (matrix.rows() < task.block.rows[node] || matrix.columns() != task.states())
    matrix.reshape(task.block.rows[node], task.states());
  return matrix;
}

template <typename Real>
bool never_changes(const ClassTask<Real>& task) {
  return std::ranges::all_of(task.mixture.generator_of[task.site_class],
                             [&](int generator) { return task.all_series[generator]->never_changes(); });
}

double frequency_of(const DenseMixture& mixture, CodonSet states) {
  double sum = 0;
  for (; states != 0; states &= states - 1) sum += mixture.frequencies[std::countr_zero(states)];
  return sum;
}

}  // namespace

template <typename Real>
void ClassPass<Real>::up(const Task& task, ClassPass& first, double* log_likelihoods) {
  lends_ = false;
  if (never_changes(task)) return at_constant_sites(task, log_likelihoods);
  if constexpr (std::is_same_v<Real, double>) {
    if (task.states() == kNucleotides) return four_.up(task, log_likelihoods);
  }
  lender_ = first.lends_ ? &first : nullptr;
  lends_ = true;
  tops_.resize(task.nodes());
  log_scales_.resize(task.nodes());
  auto& [transitions, gradients, foot, balance, posteriors] = pass_scratch<Real>(task.mixture.frequencies);
  transitions.start(task, /*upwards=*/true, [&](int node) { return !borrows(task, node); });
  for (int node = task.nodes() - 1; node >= 0; --node) {
    if (borrows(task, node)) continue;
    Matrix& top = tops_[node];
    top.reshape(task.block.rows[node], task.states());
    log_scales_[node].assign(top.rows(), 0);
    if (task.is_tip(node)) {
      row_steps<Real>().push_tip(task.states_of_symbol, task.block.tip_symbol[node], transitions.take(), top);
      continue;
    }
    multiply_children(task, node, node == 0 ? top : foot);
    take_scales_of_children(task, node);
    if (node > 0)
      products<Real>().multiply({foot[0], top.rows(), top.columns(), top.stride()}, transitions.take(), top.stride(),
                                top[0]);
  }
  at_root_.assign(tops_[0].rows(), 0);
  products<Real>().add_inner_products(balance[0], 1, tops_[0][0], tops_[0].rows(), balance.stride(), at_root_.data(),
                                      0);
  for (const int row : task.block.row_below[0])
    *log_likelihoods++ = std::log(static_cast<double>(at_root_[row])) + log_scales_[0][row];
}

template <typename Real>
void ClassPass<Real>::down(const Task& task, const double* shares) {
  if (never_changes(task)) return add_constant_gradient(task, shares);
  if constexpr (std::is_same_v<Real, double>) {
    if (task.states() == kNucleotides) return four_.down(task, shares, gradient);
  }
  const RowSteps<Real>& steps = row_steps<Real>();
  auto& [transitions, gradients, foot, balance, posteriors] = pass_scratch<Real>(task.mixture.frequencies);
  transitions.start(task, /*upwards=*/false, [&](int node) { return !borrows(task, node) && !task.is_tip(node); });
  gradients.start(task, /*upwards=*/false, [&](int node) { return !borrows(task, node); });
  posteriors.resize(std::max<std::size_t>(posteriors.size(), 1));
  start_at_root(task, shares, balance[0], with_room(posteriors[0], task, 0));
  const auto add_to = [](const Real* terms, std::span<Real> sums) {
    std::transform(sums.begin(), sums.end(), terms, sums.begin(), std::plus());
  };
  // The nodes on the way from the root that still have children to visit.
  std::vector<int> open{0};
  for (int node = 1; node < task.nodes(); ++node) {
    while (task.end(open.back()) <= node) open.pop_back();
    const std::size_t depth = open.size();
    posteriors.resize(std::max(posteriors.size(), depth + 1));
    Matrix& posterior = with_room(posteriors[depth], task, node);
    steps.gather_rows(posteriors[depth - 1], task.block.row_below[node], posterior);
    if (borrows(task, node)) {
      add_to(posterior[0],
             lender_->borrowed_.try_emplace(node, task.block.rows[node], task.states()).first->second.all());
      node = task.end(node) - 1;
      continue;
    }
    if (auto borrowed = borrowed_.extract(node))
      add_to(borrowed.mapped()[0], posterior.all().first(borrowed.mapped().all().size()));
    if (task.is_tip(node)) {
      steps.pull_tip(task.states_of_symbol, task.block.tip_symbol[node], tops_[node], posterior,
                     gradients.take(gradient));
      continue;
    }
    multiply_children(task, node, foot);  // This spoils its scales, which are no longer needed.
    steps.pull_down(transitions.take(), balance, foot, tops_[node], posterior, gradients.take(gradient));
    open.push_back(node);
  }
  gradients.finish(gradient);
}

template <typename Real>
void ClassPass<Real>::at_constant_sites(const Task& task, double* log_likelihoods) {
  if (common_to_ != &task.block) find_common_states(task);
  for (const int row : task.block.row_below[0])
    *log_likelihoods++ = common_[row] == 0 ? -HUGE_VAL : std::log(frequency_of(task.mixture, common_[row]));
}

template <typename Real>
void ClassPass<Real>::find_common_states(const Task& task) {
  std::vector<std::vector<CodonSet>> sets(task.nodes());
  for (int node = task.nodes() - 1; node >= 0; --node) {
    sets[node].assign(task.block.rows[node], task.is_tip(node) ? 0 : ~CodonSet{0});
    for (std::size_t row = 0; row < task.block.tip_symbol[node].size(); ++row) {
      for (int state = 0; state < task.tip_rows.columns(); ++state)
        sets[node][row] |= CodonSet{task.tip_rows[task.block.tip_symbol[node][row]][state] > 0} << state;
    }
    for (int child = node + 1; child < task.end(node); child = task.end(child)) {
      for (std::size_t row = 0; row < sets[node].size(); ++row)
        sets[node][row] &= sets[child][task.block.row_below[child][row]];
      sets[child] = std::vector<CodonSet>();
    }
  }
  common_ = std::move(sets[0]);
  common_to_ = &task.block;
}

template <typename Real>
void ClassPass<Real>::add_constant_gradient(const Task& task, const double* shares) {
  for (const int row : task.block.row_below[0]) {
    const double share = *shares++;
    if (common_[row] == 0) continue;
    const double slope = share / frequency_of(task.mixture, common_[row]);
    for (CodonSet states = common_[row]; states != 0; states &= states - 1)
      gradient.by_frequency[std::countr_zero(states)] += slope;
  }
}

template <typename Real>
void ClassPass<Real>::multiply_children(const Task& task, int node, Matrix& foot) {
  with_room(foot, task, node);
  const auto top_of = [&](int child) -> ChosenRows<Real> {
    return {holder(task, child).tops_[child], task.block.row_below[child].data()};
  };
  if (is_large_polytomy(task.tree.ends, node)) {
    for (int row = 0; row < task.block.rows[node]; ++row) {
      const auto row_of = [&](int child) { return top_of(child).matrix[top_of(child).rows[row]]; };
      log_scales_[node][row] +=
          std::numbers::ln2 * join_children_of(task.tree.ends, node, foot.stride(), row_of, foot[row]);
    }
    return;
  }
  const int second = task.end(node + 1);
  for (int child = second; child < task.end(node); child = task.end(child))
    row_steps<Real>().multiply_rows(child == second ? top_of(node + 1) : ChosenRows<Real>{foot, nullptr}, top_of(child),
                                    foot, log_scales_[node]);
}

template <typename Real>
void ClassPass<Real>::take_scales_of_children(const Task& task, int node) {
  for (int child = node + 1; child < task.end(node); child = task.end(child)) {
    const std::vector<int>& below = task.block.row_below[child];
    const std::vector<double>& log_scales = holder(task, child).log_scales_[child];
    for (std::size_t row = 0; row < below.size(); ++row) log_scales_[node][row] += log_scales[below[row]];
    if (!task.keeps_rows && task.tree.is_plain[child] == task.tree.is_plain[node]) tops_[child] = {};
  }
}

template <typename Real>
void ClassPass<Real>::start_at_root(const Task& task, const double* shares, const Real* frequencies,
                                    Matrix& posterior) {
  const Matrix& root = tops_[0];
  Matrix scales(1, root.rows());
  for (const int row : task.block.row_below[0]) scales[0][row] += static_cast<Real>(*shares++ / at_root_[row]);
  products<Real>().multiply(across(scales), root[0], root.stride(), posterior[0]);
  for (int state = 0; state < task.states(); ++state) gradient.by_frequency[state] += posterior[0][state];
  for (int row = 0; row < root.rows(); ++row) {
    std::transform(root[row], root[row + 1], frequencies, posterior[row],
                   [scale = scales[0][row]](Real value, Real frequency) { return scale * value * frequency; });
  }
}

template class ClassPass<float>;
template class ClassPass<double>;

}  // namespace codonbayes
