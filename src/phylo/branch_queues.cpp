#include "branch_queues.hpp"

#include <algorithm>
#include <array>

namespace codonbayes {

void BranchQueue::open_batch() {
  first_ = end_;
  const int most = std::min(first_ + TransitionSeries::kBatch, static_cast<int>(nodes_.size()));
  const int generator = task_->generator(nodes_[first_]);
  while (end_ < most && task_->generator(nodes_[end_]) == generator) ++end_;
}

const double* TransitionQueue::next() {
  if (next_ == end_) {
    open_batch();
    task_->series(nodes_[first_]).transitions(batch_lengths(), matrices_[0]);
  }
  return matrices_[next_++ - first_];
}

double* GradientQueue::next(ClassGradient& gradient) {
  if (next_ == 0) {
    last_place_.resize(task_->all_series.size());
    for (int place = 0; place < std::ssize(nodes_); ++place) last_place_[task_->generator(nodes_[place])] = place;
  }
  if (next_ == end_) {
    finish(gradient);
    open_batch();
  }
  double* const matrix = matrices_[next_++ - first_];
  std::fill_n(matrix, matrices_.stride(), 0);
  return matrix;
}

void GradientQueue::finish(ClassGradient& gradient) {
  if (end_ == first_) return;
  const int generator = task_->generator(nodes_[first_]);
  const TransitionSeries& series = *task_->all_series[generator];
  const auto [entry, is_new] = sums_.try_emplace(generator);
  DoubleMatrix& sums = entry->second;
  if (is_new) {
    std::swap(sums, spare_);
    sums.assign(0, 0);
  }
  std::array<double, TransitionSeries::kBatch> by_lengths;
  series.pull_back(batch_lengths(), matrices_[0], by_lengths.data(), sums);
  for (int place = first_; place < end_; ++place) gradient.by_length[nodes_[place]] += by_lengths[place - first_];
  if (last_place_[generator] >= end_) return;

  const int states = task_->states();
  series.add_generator_gradient(sums, gradient.by_generator.try_emplace(generator, states, states).first->second);
  std::swap(sums, spare_);
  sums_.erase(entry);
}

}  // namespace codonbayes
