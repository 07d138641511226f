#include "four_states.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "polytomy.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "four_states.cpp"
#include <hwy/foreach_target.h>
// The next header is read once for each target, so it follows foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace codonbayes::HWY_NAMESPACE {
namespace four {
namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<double, kNucleotides>;
constexpr int kStep = hn::MaxLanes(Tag());
using Square = std::array<Four, kNucleotides>;

/// The lanes from `at` of row * matrix.
HWY_INLINE hn::Vec<Tag> times(const Four& row, const Square& matrix, int at) {
  const Tag d;
  auto sum = hn::Set(d, row[0]) * hn::Load(d, &matrix[0][at]);
#pragma GCC unroll 3
  for (int state = 1; state < kNucleotides; ++state)
    sum = hn::MulAdd(hn::Set(d, row[state]), hn::Load(d, &matrix[state][at]), sum);
  return sum;
}

}  // namespace four

/// Returns whether some row is now all below `small`. Without `first_row`, `first` is the product itself.
bool four_join_kernel(const Four* first, const int* first_row, const Four* second, const int* second_row,
                      std::span<Four> product, double small) {
  namespace hn = hwy::HWY_NAMESPACE;
  const four::Tag d;
  bool any_small = false;
  for (std::size_t row = 0; row < product.size(); ++row) {
    const Four& one = first[first_row != nullptr ? first_row[row] : row];
    const Four& other = second[second_row[row]];
    auto largest = hn::Zero(d);
    for (int at = 0; at < kNucleotides; at += four::kStep) {
      const auto value = hn::Load(d, &one[at]) * hn::Load(d, &other[at]);
      hn::Store(value, d, &product[row][at]);
      largest = at == 0 ? value : hn::Max(largest, value);
    }
    any_small |= hn::AllTrue(d, largest < hn::Set(d, small));
  }
  return any_small;
}

void four_push_kernel(const four::Square& transition, std::span<const Four> foot, Four* HWY_RESTRICT top) {
  const four::Square matrix = transition;  // A local copy cannot alias the output.
  for (std::size_t row = 0; row < foot.size(); ++row) {
    for (int at = 0; at < kNucleotides; at += four::kStep)
      Store(four::times(foot[row], matrix, at), four::Tag(), &top[row][at]);
  }
}

/// Gathers the posterior at the top of a branch from its parent's rows, takes it to the foot, and gives the derivative
/// by each transition probability.
void four_pull_kernel(const four::Square& transition, const Four* foot, const Four* top, const Four* above,
                      std::span<const int> row_below, std::span<Four> posterior, double* by_transition) {
  namespace hn = hwy::HWY_NAMESPACE;
  const four::Tag d;
  constexpr int kParts = kNucleotides / four::kStep;
  for (std::size_t row = 0; row < row_below.size(); ++row) {
    Four& sum = posterior[row_below[row]];
    for (int at = 0; at < kNucleotides; at += four::kStep)
      hn::Store(hn::Load(d, &sum[at]) + hn::Load(d, &above[row][at]), d, &sum[at]);
  }
  for (std::size_t row = 0; row < posterior.size(); ++row) {
    for (int at = 0; at < kNucleotides; at += four::kStep)
      hn::Store(hn::Load(d, &posterior[row][at]) / hn::Load(d, &top[row][at]), d, &posterior[row][at]);
  }
  four::Square matrix;
  for (int at = 0; at < kNucleotides * kNucleotides; ++at) matrix[at % 4][at / 4] = transition[at / 4][at % 4];
  hn::Vec<four::Tag> sums[kNucleotides * kParts];
  for (auto& sum : sums) sum = hn::Zero(d);
  for (std::size_t row = 0; row < posterior.size(); ++row) {
    hn::Vec<four::Tag> pulled[kParts];
#pragma GCC unroll 4
    for (int part = 0; part < kParts; ++part) {
      const auto by_top = hn::Load(d, &posterior[row][part * four::kStep]);
#pragma GCC unroll 4
      for (int state = 0; state < kNucleotides; ++state)
        sums[state * kParts + part] = hn::MulAdd(hn::Set(d, foot[row][state]), by_top, sums[state * kParts + part]);
      pulled[part] =
          four::times(posterior[row], matrix, part * four::kStep) * hn::Load(d, &foot[row][part * four::kStep]);
    }
    for (int part = 0; part < kParts; ++part) hn::Store(pulled[part], d, &posterior[row][part * four::kStep]);
  }
#pragma GCC unroll 16
  for (int at = 0; at < kNucleotides * kParts; ++at)
    hn::Store(sums[at], d, by_transition + at / kParts * DoubleMatrix::kPadding + at % kParts * four::kStep);
}

}  // namespace codonbayes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace codonbayes {

HWY_EXPORT(four_join_kernel);
HWY_EXPORT(four_push_kernel);
HWY_EXPORT(four_pull_kernel);

namespace {

/// With the floor on transition probabilities, the product of two rows above its inverse cannot underflow.
constexpr double kLift = 0x1p256;
constexpr int kLiftBits = 256;

}  // namespace

void FourStatePass::up(const ClassTask<double>& task, double* log_likelihoods) {
  nodes_.resize(task.nodes());
  transitions_.start(task, /*upwards=*/true, [](int /*node*/) { return true; });
  for (int node = task.nodes() - 1; node >= 0; --node) {
    Rows& rows = nodes_[node];
    rows.foot.resize(task.block.rows[node]);
    rows.lifts.clear();
    if (task.is_tip(node)) {
      for (std::size_t row = 0; row < rows.foot.size(); ++row)
        std::copy_n(task.tip_rows[task.block.tip_symbol[node][row]], kNucleotides, rows.foot[row].begin());
    } else {
      join_children(task, node);
      if (node == 0) break;
    }
    const double* transition = transitions_.take();
    for (Four& row : rows.transition) {
      std::copy_n(transition, kNucleotides, row.begin());
      transition += DoubleMatrix::kPadding;
    }
    rows.top.resize(rows.foot.size());
    HWY_DYNAMIC_DISPATCH(four_push_kernel)(rows.transition, rows.foot, rows.top.data());
  }
  const std::vector<int>& lifts = nodes_[0].lifts;
  for (const int row : task.block.row_below[0])
    *log_likelihoods++ = std::log(at_root(task, row)) - (lifts.empty() ? 0 : lifts[row] * std::log(kLift));
}

void FourStatePass::join_children(const ClassTask<double>& task, int node) {
  Rows& rows = nodes_[node];
  const std::vector<std::vector<int>>& below = task.block.row_below;
  const bool is_large = is_large_polytomy(task.tree.ends, node);
  if (is_large) rows.lifts.resize(rows.foot.size());
  for (std::size_t row = 0; row < rows.foot.size() && is_large; ++row) {
    const auto top_of = [&](int child) { return nodes_[child].top[below[child][row]].data(); };
    const int exponent = join_children_of(task.tree.ends, node, kNucleotides, top_of, rows.foot[row].data());
    rows.lifts[row] = -exponent / kLiftBits;
    for (double& value : rows.foot[row]) value = std::ldexp(value, exponent % kLiftBits);
  }
  for (int child = node + 1; child < task.end(node); child = task.end(child)) {
    if (const std::vector<int>& lifts = nodes_[child].lifts; !lifts.empty()) {
      rows.lifts.resize(rows.foot.size());
      for (std::size_t row = 0; row < rows.foot.size(); ++row) rows.lifts[row] += lifts[below[child][row]];
    }
    if (child == node + 1 || is_large) continue;
    const bool is_second = child == task.end(node + 1);
    const bool any_small = HWY_DYNAMIC_DISPATCH(four_join_kernel)(
        is_second ? nodes_[node + 1].top.data() : rows.foot.data(), is_second ? below[node + 1].data() : nullptr,
        nodes_[child].top.data(), below[child].data(), rows.foot, 1 / kLift);
    if (!any_small) continue;
    rows.lifts.resize(rows.foot.size());
    for (std::size_t row = 0; row < rows.foot.size(); ++row) {
      for (double top = std::ranges::max(rows.foot[row]); top > 0 && top < 1 / kLift; top *= kLift) {
        for (double& value : rows.foot[row]) value *= kLift;
        ++rows.lifts[row];
      }
    }
  }
}

double FourStatePass::at_root(const ClassTask<double>& task, int row) const {
  const Four& root = nodes_[0].foot[row];
  return std::inner_product(root.begin(), root.end(), task.mixture.frequencies.begin(), 0.0);
}

void FourStatePass::down(const ClassTask<double>& task, const double* shares, ClassGradient& gradient) {
  gradients_.start(task, /*upwards=*/false, [](int /*node*/) { return true; });
  std::vector<int> open{0};
  posteriors_.resize(std::max<std::size_t>(posteriors_.size(), 1));
  posteriors_[0].assign(nodes_[0].foot.size(), {});
  Four by_frequency{};
  for (const int row : task.block.row_below[0]) {
    const double scale = *shares++ / at_root(task, row);
    for (int state = 0; state < kNucleotides; ++state) {
      by_frequency[state] += scale * nodes_[0].foot[row][state];
      posteriors_[0][row][state] += scale * nodes_[0].foot[row][state] * task.mixture.frequencies[state];
    }
  }
  for (int state = 0; state < kNucleotides; ++state) gradient.by_frequency[state] += by_frequency[state];
  for (int node = 1; node < task.nodes(); ++node) {
    while (task.end(open.back()) <= node) open.pop_back();
    const std::size_t depth = open.size();
    const Rows& rows = nodes_[node];
    posteriors_.resize(std::max(posteriors_.size(), depth + 1));
    posteriors_[depth].clear();
    posteriors_[depth].resize(rows.foot.size());
    const auto pull = HWY_DYNAMIC_DISPATCH(four_pull_kernel);
    pull(rows.transition, rows.foot.data(), rows.top.data(), posteriors_[depth - 1].data(), task.block.row_below[node],
         posteriors_[depth], gradients_.take(gradient));
    open.push_back(node);
  }
  gradients_.finish(gradient);
}

}  // namespace codonbayes
#endif
