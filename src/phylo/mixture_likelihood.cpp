#include "codonbayes/phylo/mixture_likelihood.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <optional>

#include "codonbayes/numeric/parallel.hpp"
#include "codonbayes/numeric/special.hpp"
#include "propagator.hpp"

namespace codonbayes {
namespace {

/// Nodes times classes times patterns in a block. Each takes at most about a kilobyte.
constexpr int kRowsInMemory = 300'000;
constexpr int kLeastBlock = 8;

void copy_rows(const DoubleMatrix& from, std::span<const int> source, DoubleMatrix& to) {
  to.reshape(static_cast<int>(source.size()), from.columns());
  for (int row = 0; row < to.rows(); ++row) std::copy_n(from[source[row]], from.stride(), to[row]);
}

void add_to(std::span<double> sums, std::span<const double> terms) {
  std::ranges::transform(sums, terms, sums.begin(), std::plus());
}

}  // namespace

struct MixtureLikelihood::Propagators : std::vector<std::optional<Propagator>> {
  Propagators(const DenseMixture& mixture, const DoubleMatrix& tip_rows) : vector(mixture.generators.size()) {
    parallel_for(size(), [&](std::size_t place) {
      at(place).emplace(mixture.generators[place], mixture.frequencies, tip_rows);
    });
  }
};

/// The traversals for one class of sites.
class MixtureLikelihood::Pass {
 public:
  struct Task {
    const MixtureLikelihood& owner;
    const DenseMixture& mixture;
    const Propagators& propagators;
    const SubtreePatterns& block;
    int site_class;

    [[nodiscard]] int generator(int node) const { return mixture.generator_of[site_class][owner.branch_class_[node]]; }
  };

  /// Writes the log-likelihood of each pattern of the block.
  void up(const Task& task, double* log_likelihoods) {
    const std::vector<int>& ends = task.owner.ends_;
    branches_.resize(ends.size());
    log_scales_.resize(ends.size());
    for (int node = static_cast<int>(ends.size()) - 1; node >= 0; --node) {
      BranchRows& branch = branches_[node];
      const Propagator& propagator = *task.propagators[task.generator(node)];
      log_scales_[node].assign(task.block.rows[node], 0);
      if (ends[node] == node + 1) {
        copy_rows(task.owner.tip_rows_, task.block.tip_symbol[node], branch.top);
        copy_rows(propagator.tip_modes, task.block.tip_symbol[node], branch.modes);
      } else {
        join_children(task, node);
        if (node == 0) break;
        branch.top = branch.foot;
        multiply(branch.foot, propagator.right, branch.modes);
      }
      push_up(propagator, task.mixture.lengths[node], branch.modes, branch.top, scratch_);
    }
    for (const int row : task.block.row_below[0])
      *log_likelihoods++ = std::log(at_root(task, row)) + log_scales_[0][row];
  }

  void clear_gradient(const DenseMixture& mixture) {
    by_frequency.assign(mixture.frequencies.size(), 0);
    by_length.assign(mixture.lengths.size(), 0);
    by_generator.clear();
  }

  /// Adds the gradient of the block, given how many sites of each pattern this class accounts for.
  void down(const Task& task, const double* shares) {
    const std::vector<int>& ends = task.owner.ends_;
    const int states = static_cast<int>(task.mixture.frequencies.size());
    // The posteriors of the nodes on the way from the root that still have children to visit.
    std::vector<int> open{0};
    posteriors_.resize(std::max<std::size_t>(posteriors_.size(), 1));
    posteriors_[0].assign(task.block.rows[0], states);
    for (const int row : task.block.row_below[0]) {
      const double scale = *shares++ / at_root(task, row);
      for (int state = 0; state < states; ++state) {
        by_frequency[state] += scale * branches_[0].foot[row][state];
        posteriors_[0][row][state] += scale * branches_[0].foot[row][state] * task.mixture.frequencies[state];
      }
    }
    for (int node = 1; node < std::ssize(ends); ++node) {
      while (ends[open.back()] <= node) open.pop_back();
      const std::size_t depth = open.size();
      posteriors_.resize(std::max(posteriors_.size(), depth + 1));
      posteriors_[depth].assign(task.block.rows[node], states);
      add_rows(posteriors_[depth - 1], task.block.row_below[node], posteriors_[depth]);
      const int generator = task.generator(node);
      by_length[node] +=
          pull_down(*task.propagators[generator], task.mixture.lengths[node], branches_[node], posteriors_[depth],
                    by_generator.try_emplace(generator, states, states).first->second, scratch_);
      open.push_back(node);
    }
  }

  std::vector<double> by_frequency;
  std::vector<double> by_length;
  std::map<int, DoubleMatrix> by_generator;  ///< In its eigenbasis.

 private:
  void join_children(const Task& task, int node) {
    const std::vector<int>& ends = task.owner.ends_;
    for (int child = node + 1; child < ends[node]; child = ends[child]) {
      const std::vector<int>& below = task.block.row_below[child];
      for (std::size_t row = 0; row < below.size(); ++row) log_scales_[node][row] += log_scales_[child][below[row]];
      if (child == node + 1) {
        copy_rows(branches_[child].top, below, branches_[node].foot);
      } else {
        multiply_rows(branches_[child].top, below, branches_[node].foot, log_scales_[node]);
      }
    }
  }

  [[nodiscard]] double at_root(const Task& task, int row) const {
    const std::vector<double>& frequencies = task.mixture.frequencies;
    return std::inner_product(frequencies.begin(), frequencies.end(), branches_[0].foot[row], 0.0);
  }

  std::vector<BranchRows> branches_;
  std::vector<std::vector<double>> log_scales_;
  std::vector<DoubleMatrix> posteriors_;
  PropagatorScratch scratch_;
};

MixtureLikelihood::MixtureLikelihood(const Tree& tree, std::vector<int> branch_class, const Alignment& alignment,
                                     DoubleMatrix tip_rows, int classes)
    : ends_(tree.subtree_ends()),
      branch_class_(std::move(branch_class)),
      tip_rows_(std::move(tip_rows)),
      patterns_(alignment),
      passes_(classes) {
  const int block = std::max(kLeastBlock, kRowsInMemory / classes / tree.size());
  for (int first = 0; first < patterns_.size(); first += block) {
    blocks_.emplace_back(tree, alignment,
                         std::span(patterns_.first_site).subspan(first, std::min(block, patterns_.size() - first)));
  }
}

MixtureLikelihood::~MixtureLikelihood() = default;

double MixtureLikelihood::log_likelihood(const DenseMixture& mixture, DenseGradient* gradient) {
  return evaluate(mixture, Propagators(mixture, tip_rows_), gradient);
}

std::function<double(double)> MixtureLikelihood::by_speed(DenseMixture mixture) {
  Propagators propagators(mixture, tip_rows_);
  std::vector<double> lengths = mixture.lengths;
  return [this, propagators = std::move(propagators), lengths = std::move(lengths),
          mixture = std::move(mixture)](double speed) mutable {
    for (std::size_t node = 0; node < lengths.size(); ++node) mixture.lengths[node] = speed * lengths[node];
    return evaluate(mixture, propagators, nullptr);
  };
}

double MixtureLikelihood::evaluate(const DenseMixture& mixture, const Propagators& propagators,
                                   DenseGradient* gradient) {
  const int classes = static_cast<int>(mixture.weights.size());
  const int states = static_cast<int>(mixture.frequencies.size());
  passes_.resize(classes);
  for (Pass& pass : passes_) pass.clear_gradient(mixture);

  double total = 0;
  std::vector<double> by_weight(classes);
  std::vector<double> terms(classes);
  const double* count = patterns_.counts.data();
  for (const SubtreePatterns& block : blocks_) {
    DoubleMatrix table(classes, static_cast<int>(block.row_below[0].size()));
    parallel_ranges(classes, 1, [&](int one, int) {
      passes_[one].up({*this, mixture, propagators, block, one}, table[one]);
    });
    for (int pattern = 0; pattern < table.columns(); ++pattern, ++count) {
      for (int one = 0; one < classes; ++one) terms[one] = std::log(mixture.weights[one]) + table[one][pattern];
      const double site = log_sum_exp(terms);
      total += *count * site;
      for (int one = 0; one < classes; ++one) {
        by_weight[one] += *count * std::exp(table[one][pattern] - site);
        table[one][pattern] = *count * std::exp(terms[one] - site);
      }
    }
    if (gradient == nullptr) continue;
    parallel_ranges(classes, 1, [&](int one, int) {
      passes_[one].down({*this, mixture, propagators, block, one}, table[one]);
    });
  }
  if (gradient == nullptr) return total;

  *gradient = {std::vector<double>(states), std::vector(propagators.size(), DoubleMatrix(states, states)),
               std::move(by_weight), std::vector<double>(ends_.size())};
  for (Pass& pass : passes_) {
    add_to(gradient->frequencies, pass.by_frequency);
    add_to(gradient->lengths, pass.by_length);
    for (auto& [generator, sums] : pass.by_generator) add_to(gradient->generators[generator].all(), sums.all());
  }
  parallel_for(propagators.size(), [&](std::size_t at) {
    gradient->generators[at] = propagators[at]->generator_gradient(gradient->generators[at]);
  });
  return total;
}

DoubleMatrix MixtureLikelihood::class_log_likelihoods(const DenseMixture& mixture) const {
  constexpr int kClassesPerPass = 8;
  const Propagators propagators(mixture, tip_rows_);
  DoubleMatrix table(static_cast<int>(mixture.generator_of.size()), patterns_.size());
  parallel_ranges(table.rows(), kClassesPerPass, [&](int begin, int end) {
    Pass pass;
    std::size_t first = 0;
    for (const SubtreePatterns& block : blocks_) {
      for (int one = begin; one < end; ++one) pass.up({*this, mixture, propagators, block, one}, table[one] + first);
      first += block.row_below[0].size();
    }
  });
  return table;
}

}  // namespace codonbayes
