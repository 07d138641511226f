#include "branch_queues.hpp"

#include <algorithm>
#include <array>

namespace codonbayes {

template <typename Real>
void BranchBatches<Real>::open_batch() {
  first = end;
  const int most = std::min(first + kBranchBatch, static_cast<int>(nodes.size()));
  while (end < most && task->generator(nodes[end]) == task->generator(nodes[first])) ++end;
  matrices.reshape(kBranchBatch, task->series(nodes[first]).size());
}

template <typename Real>
const Real* TransitionQueue<Real>::take() {
  BranchBatches<Real>& all = *this;
  if (all.next == all.end) {
    all.open_batch();
    all.task->series(all.nodes[all.first]).transitions(all.batch_lengths(), all.matrices[0]);
  }
  return all.matrices[all.next++ - all.first];
}

template <typename Real>
Real* GradientQueue<Real>::take(ClassGradient& gradient) {
  BranchBatches<Real>& all = *this;
  if (all.next == 0) {
    last_place_.resize(all.task->all_series.size());
    for (int place = 0; place < std::ssize(all.nodes); ++place)
      last_place_[all.task->generator(all.nodes[place])] = place;
  }
  if (all.next == all.end) {
    finish(gradient);
    all.open_batch();
  }
  Real* const matrix = all.matrices[all.next++ - all.first];
  std::fill_n(matrix, all.matrices.stride(), Real{0});
  return matrix;
}

template <typename Real>
void GradientQueue<Real>::finish(ClassGradient& gradient) {
  BranchBatches<Real>& all = *this;
  if (all.end == all.first) return;
  const int generator = all.task->generator(all.nodes[all.first]);
  const TransitionSeries<Real>& series = *all.task->all_series[generator];
  const auto [entry, is_new] = sums_.try_emplace(generator);
  PaddedMatrix<Real>& sums = entry->second;
  if (is_new) {
    std::swap(sums, spare_);
    sums.assign(0, 0);
  }
  std::array<double, kBranchBatch> by_lengths;
  series.pull_back(all.batch_lengths(), all.matrices[0], by_lengths.data(), sums);
  for (int place = all.first; place < all.end; ++place)
    gradient.by_length[all.nodes[place]] += by_lengths[place - all.first];
  if (last_place_[generator] >= all.end) return;

  const int states = all.task->states();
  series.add_generator_gradient(sums, gradient.by_generator.try_emplace(generator, states, states).first->second);
  std::swap(sums, spare_);
  sums_.erase(entry);
}

template class TransitionQueue<float>;
template class TransitionQueue<double>;
template class GradientQueue<float>;
template class GradientQueue<double>;

}  // namespace codonbayes
