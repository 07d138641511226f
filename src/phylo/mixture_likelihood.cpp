#include "codonbayes/phylo/mixture_likelihood.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>

#include "branch_queues.hpp"
#include "codonbayes/numeric/parallel.hpp"
#include "codonbayes/numeric/special.hpp"
#include "dense_rows.hpp"
#include "four_states.hpp"

namespace codonbayes {
namespace {

/// The most values that the rows of a block hold over all classes, unless it is of the least size. Patterns share rows
/// only within a block, so larger ones are faster.
constexpr double kValuesInMemory = 500'000 * 64;
/// Below this many patterns, much of the work is for the branches and not for their rows.
constexpr double kLeastBlock = 32;
/// In sites. A class that accounts for less at every pattern is left out of the gradient.
constexpr double kNegligibleShare = 1e-7;

/// An inner node keeps two rows for each pattern, and a tip one for each of its symbols.
int patterns_in_block(int nodes, const DoubleMatrix& tip_rows, int classes, double share) {
  const int width = tip_rows.columns() == kNucleotides ? 2 * kNucleotides : tip_rows.stride();
  const double rows_of_node = share * kValuesInMemory / width / classes / nodes;
  return static_cast<int>(std::max({share * kLeastBlock, 8.0, rows_of_node / 1.5, rows_of_node - width / 2.0}));
}

void add_to(std::span<double> sums, std::span<const double> terms) {
  std::ranges::transform(sums, terms, sums.begin(), std::plus());
}

SparseRows allowed_states(const DoubleMatrix& tip_rows) {
  SparseRows allowed;
  for (int symbol = 0; symbol < tip_rows.rows(); ++symbol) {
    for (int state = 0; state < tip_rows.columns(); ++state) {
      if (tip_rows[symbol][state] > 0) allowed.columns.push_back(state);
    }
    allowed.starts.push_back(static_cast<int>(allowed.columns.size()));
  }
  return allowed;
}

/// What a traversal needs only while it lasts. All on a thread share it, so it stays in the cache.
struct PassScratch {
  TransitionQueue transitions;
  GradientQueue gradients;
  DoubleMatrix foot;  ///< It is as quick to make again as to fetch.
  DoubleMatrix balance;
  std::vector<DoubleMatrix> posteriors;  ///< By depth.
};

PassScratch& pass_scratch() {
  thread_local PassScratch scratch;
  return scratch;
}

}  // namespace

DoubleMatrix symbol_rows(const Alignment& alignment, const GeneticCode& code, std::span<const int> states) {
  DoubleMatrix rows(static_cast<int>(kMissing + 1 + alignment.ambiguities.size()), static_cast<int>(states.size()));
  for (int symbol = 0; symbol < rows.rows(); ++symbol) {
    const CodonSet allowed = alignment.codons(static_cast<Symbol>(symbol), code);
    for (int state = 0; state < rows.columns(); ++state)
      rows[symbol][state] = static_cast<double>(allowed >> states[state] & 1);
  }
  return rows;
}

/// A mixture in the terms of the traversals.
struct MixtureLikelihood::Prepared {
  void assign(const DenseMixture& mixture, const PruningTree& tree, const DoubleMatrix& tip_rows) {
    if (states_of_symbol.rows() == 0) states_of_symbol = allowed_states(tip_rows);
    lengths = tree.lengths(mixture.lengths);
    longest.assign(mixture.generators.size(), 0);
    for (const std::vector<int>& generator_of : mixture.generator_of) {
      for (std::size_t node = 1; node < lengths.size(); ++node) {
        double& most = longest[generator_of[tree.branch_class[node]]];
        most = std::max(most, lengths[node]);
      }
    }
    storage.resize(longest.size());
    series.assign(longest.size(), nullptr);
  }

  void make_series(const DenseMixture& mixture, std::size_t generator) {
    storage[generator].assign(mixture.generators[generator], longest[generator]);
    series[generator] = &storage[generator];
  }

  SparseRows states_of_symbol;
  std::vector<double> lengths;
  // By generator.
  std::vector<double> longest;
  std::vector<TransitionSeries> storage;
  std::vector<const TransitionSeries*> series;
};

/// The traversals for one class of sites. Classes that differ only on some branches are a family, whose first does the
/// plain subtrees for all: it goes up before the others, and down after them.
class MixtureLikelihood::Pass {
 public:
  using Task = ClassTask;

  /// Writes the log-likelihood of each pattern of the block. `first` is that of the family, which may be this.
  void up(const Task& task, Pass& first, double* log_likelihoods) {
    lends_ = false;
    if (never_changes(task)) return at_constant_sites(task, log_likelihoods);
    if (has_four_states(task)) return four_.up(task, log_likelihoods);
    lender_ = first.lends_ ? &first : nullptr;
    lends_ = true;
    tops_.resize(task.nodes());
    log_scales_.resize(task.nodes());
    PassScratch& scratch = pass_scratch();
    scratch.transitions.start(task, /*upwards=*/true, [&](int node) { return !borrows(task, node); });
    for (int node = task.nodes() - 1; node >= 0; --node) {
      if (borrows(task, node)) continue;
      DoubleMatrix& top = tops_[node];
      top.reshape(task.block.rows[node], task.states());
      log_scales_[node].assign(top.rows(), 0);
      if (task.is_tip(node)) {
        push_tip(task.states_of_symbol, task.block.tip_symbol[node], scratch.transitions.next(), top);
        continue;
      }
      multiply_children(task, node, node == 0 ? top : scratch.foot);
      take_scales_of_children(task, node);
      if (node > 0) multiply(across(scratch.foot), scratch.transitions.next(), top.stride(), top[0]);
    }
    at_root_.assign(tops_[0].rows(), 0);
    DoubleMatrix frequencies(1, task.states());
    std::ranges::copy(task.mixture.frequencies, frequencies[0]);
    add_inner_products(frequencies[0], 1, tops_[0][0], tops_[0].rows(), frequencies.stride(), at_root_.data(), 0);
    for (const int row : task.block.row_below[0]) *log_likelihoods++ = std::log(at_root_[row]) + log_scales_[0][row];
  }

  /// Adds the gradient of the block, given how many sites of each pattern this class accounts for.
  void down(const Task& task, const double* shares) {
    if (never_changes(task)) return add_constant_gradient(task, shares);
    if (has_four_states(task)) return four_.down(task, shares, gradient);
    auto& [transitions, gradients, foot, balance, posteriors] = pass_scratch();
    transitions.start(task, /*upwards=*/false, [&](int node) { return !borrows(task, node) && !task.is_tip(node); });
    gradients.start(task, /*upwards=*/false, [&](int node) { return !borrows(task, node); });
    balance.assign(2, task.states());
    for (int state = 0; state < task.states(); ++state)
      balance[1][state] = 1 / (balance[0][state] = task.mixture.frequencies[state]);
    posteriors.resize(std::max<std::size_t>(posteriors.size(), 1));
    start_at_root(task, shares, posteriors[0]);
    // The nodes on the way from the root that still have children to visit.
    std::vector<int> open{0};
    for (int node = 1; node < task.nodes(); ++node) {
      while (task.end(open.back()) <= node) open.pop_back();
      const std::size_t depth = open.size();
      posteriors.resize(std::max(posteriors.size(), depth + 1));
      DoubleMatrix& posterior = posteriors[depth];
      posterior.reshape(task.block.rows[node], task.states());
      gather_rows(posteriors[depth - 1], task.block.row_below[node], posterior);
      if (borrows(task, node)) {
        add_to(lender_->borrowed_.try_emplace(node, posterior.rows(), task.states()).first->second.all(),
               posterior.all());
        node = task.end(node) - 1;
        continue;
      }
      if (auto borrowed = borrowed_.extract(node)) add_to(posterior.all(), borrowed.mapped().all());
      if (task.is_tip(node)) {
        pull_tip(task.states_of_symbol, task.block.tip_symbol[node], tops_[node], posterior, gradients.next(gradient));
        continue;
      }
      multiply_children(task, node, foot);  // This spoils its scales, which are no longer needed.
      pull_down(transitions.next(), balance, foot, tops_[node], posterior, gradients.next(gradient));
      open.push_back(node);
    }
    gradients.finish(gradient);
  }

  ClassGradient gradient;

 private:
  [[nodiscard]] bool borrows(const Task& task, int node) const {
    return lender_ != nullptr && task.tree.is_plain[node];
  }
  [[nodiscard]] const Pass& holder(const Task& task, int node) const { return borrows(task, node) ? *lender_ : *this; }

  static bool has_four_states(const Task& task) { return task.states() == kNucleotides; }

  static bool never_changes(const Task& task) {
    return std::ranges::all_of(task.mixture.generator_of[task.site_class],
                               [&](int generator) { return task.all_series[generator]->never_changes(); });
  }

  static double frequency_of(const Task& task, CodonSet states) {
    double sum = 0;
    for (; states != 0; states &= states - 1) sum += task.mixture.frequencies[std::countr_zero(states)];
    return sum;
  }

  void at_constant_sites(const Task& task, double* log_likelihoods) {
    if (common_to_ != &task.block) find_common_states(task);
    for (const int row : task.block.row_below[0])
      *log_likelihoods++ = common_[row] == 0 ? -HUGE_VAL : std::log(frequency_of(task, common_[row]));
  }

  void find_common_states(const Task& task) {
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

  void add_constant_gradient(const Task& task, const double* shares) {
    for (const int row : task.block.row_below[0]) {
      const double share = *shares++;
      if (common_[row] == 0) continue;
      const double slope = share / frequency_of(task, common_[row]);
      for (CodonSet states = common_[row]; states != 0; states &= states - 1)
        gradient.by_frequency[std::countr_zero(states)] += slope;
    }
  }

  void multiply_children(const Task& task, int node, DoubleMatrix& foot) {
    foot.reshape(task.block.rows[node], task.states());
    const auto top_of = [&](int child) -> ChosenRows {
      return {holder(task, child).tops_[child], task.block.row_below[child].data()};
    };
    const int second = task.end(node + 1);
    for (int child = second; child < task.end(node); child = task.end(child))
      multiply_rows(child == second ? top_of(node + 1) : ChosenRows{foot, nullptr}, top_of(child), foot,
                    log_scales_[node]);
  }

  void take_scales_of_children(const Task& task, int node) {
    for (int child = node + 1; child < task.end(node); child = task.end(child)) {
      const std::vector<int>& below = task.block.row_below[child];
      const std::vector<double>& log_scales = holder(task, child).log_scales_[child];
      for (std::size_t row = 0; row < below.size(); ++row) log_scales_[node][row] += log_scales[below[row]];
      if (!task.keeps_rows && task.tree.is_plain[child] == task.tree.is_plain[node]) tops_[child] = {};
    }
  }

  void start_at_root(const Task& task, const double* shares, DoubleMatrix& posterior) {
    DoubleMatrix scales(1, tops_[0].rows());
    for (const int row : task.block.row_below[0]) scales[0][row] += *shares++ / at_root_[row];
    posterior.reshape(tops_[0].rows(), task.states());
    multiply(across(scales), tops_[0][0], posterior.stride(), posterior[0]);
    add_to(gradient.by_frequency, posterior.row(0));
    const double* const frequencies = pass_scratch().balance[0];
    for (int row = 0; row < posterior.rows(); ++row) {
      for (int state = 0; state < posterior.stride(); ++state)
        posterior[row][state] = scales[0][row] * tops_[0][row][state] * frequencies[state];
    }
  }

  std::vector<DoubleMatrix> tops_;  ///< By node: the rows at the top of its branch, or at the root.
  std::vector<std::vector<double>> log_scales_;
  std::vector<double> at_root_;  ///< The likelihood of each of its rows, but for the scale.
  bool lends_ = false;
  Pass* lender_ = nullptr;
  std::map<int, DoubleMatrix> borrowed_;  ///< By node: the posteriors of the rest of the family at its top.
  FourStatePass four_;
  std::vector<CodonSet> common_;  ///< By row of the root: the states that all tips allow.
  const SubtreePatterns* common_to_ = nullptr;
};

MixtureLikelihood::MixtureLikelihood(const Tree& tree, const std::vector<int>& branch_class, const Alignment& alignment,
                                     DoubleMatrix tip_rows, int classes, double share)
    : tree_(tree, branch_class),
      tip_rows_(std::move(tip_rows)),
      patterns_(alignment),
      passes_(classes),
      latest_(std::make_unique<Prepared>()) {
  const int most = patterns_in_block(tree.size(), tip_rows_, classes, share);
  std::span<const int> rest = patterns_.first_site;
  for (std::size_t blocks = (rest.size() + most - 1) / most; blocks > 0; --blocks) {
    blocks_.emplace_back(tree_.tree, alignment, rest.first(rest.size() / blocks));
    rest = rest.subspan(rest.size() / blocks);
  }
}

MixtureLikelihood::~MixtureLikelihood() = default;

ClassTask MixtureLikelihood::task_of(const DenseMixture& mixture, const Prepared& prepared,
                                     const SubtreePatterns& block, int site_class) const {
  return {tree_, tip_rows_, prepared.states_of_symbol, mixture, prepared.lengths, prepared.series, block, site_class};
}

std::vector<std::vector<int>> MixtureLikelihood::families(const DenseMixture& mixture) const {
  std::vector<std::vector<int>> all(mixture.generators.size());
  for (int one = 0; one < std::ssize(mixture.generator_of); ++one)
    all[mixture.generator_of[one][tree_.commonest_class]].push_back(one);
  std::erase(all, std::vector<int>());
  return all;
}

double MixtureLikelihood::log_likelihood(const DenseMixture& mixture, DenseGradient* gradient) {
  latest_->assign(mixture, tree_, tip_rows_);
  parallel_for(mixture.generators.size(), [&](std::size_t generator) { latest_->make_series(mixture, generator); });
  const int classes = static_cast<int>(mixture.weights.size());
  const int states = static_cast<int>(mixture.frequencies.size());
  passes_.resize(classes);
  for (Pass& pass : passes_) pass.gradient = {std::vector<double>(states), std::vector<double>(tree_.ends.size()), {}};

  const std::vector<std::vector<int>> kin = families(mixture);
  double total = 0;
  std::vector<double> by_weight(classes);
  std::vector<double> log_weights(classes);
  for (int one = 0; one < classes; ++one) log_weights[one] = std::log(mixture.weights[one]);
  const double* count = patterns_.counts.data();
  for (const SubtreePatterns& block : blocks_) {
    DoubleMatrix table(classes, static_cast<int>(block.row_below[0].size()));
    const auto task = [&](int one) { return task_of(mixture, *latest_, block, one); };
    parallel_for(kin.size(), [&](std::size_t family) {
      for (const int one : kin[family]) passes_[one].up(task(one), passes_[kin[family].front()], table[one]);
    });
    for (int pattern = 0; pattern < table.columns(); ++pattern, ++count) {
      double largest = -HUGE_VAL;
      for (int one = 0; one < classes; ++one) largest = std::max(largest, log_weights[one] + table[one][pattern]);
      double sum = 0;
      for (int one = 0; one < classes; ++one) {
        // Only a class of weight 0 can come near the cap.
        table[one][pattern] = std::exp(std::min(table[one][pattern] - largest, 300.0));
        sum += mixture.weights[one] * table[one][pattern];
      }
      total += *count * (largest + std::log(sum));
      const double scale = *count / sum;
      for (int one = 0; one < classes; ++one) {
        by_weight[one] += scale * table[one][pattern];
        table[one][pattern] *= scale * mixture.weights[one];
      }
    }
    if (gradient == nullptr) continue;
    parallel_for(kin.size(), [&](std::size_t family) {
      // A fit often leaves a class with all but no weight.
      const auto is_idle = [&](int one) { return std::ranges::max(table.row(one)) < kNegligibleShare; };
      if (std::ranges::all_of(kin[family], is_idle)) return;
      for (auto one = kin[family].rbegin(); one != kin[family].rend(); ++one)
        passes_[*one].down(task(*one), table[*one]);
    });
  }
  if (gradient == nullptr) return total;

  *gradient = {std::vector<double>(states), std::vector<DoubleMatrix>(mixture.generators.size()), std::move(by_weight),
               std::vector<double>(mixture.lengths.size())};
  for (Pass& pass : passes_) {
    add_to(gradient->frequencies, pass.gradient.by_frequency);
    for (std::size_t node = 1; node < mixture.lengths.size(); ++node)
      gradient->lengths[node] += pass.gradient.by_length[tree_.node_of[node]];
    for (auto& [generator, part] : pass.gradient.by_generator) {
      DoubleMatrix& sums = gradient->generators[generator];
      sums.rows() == 0 ? std::swap(sums, part) : add_to(sums.all(), part.all());
    }
  }
  for (DoubleMatrix& sums : gradient->generators) {
    if (sums.rows() == 0) sums.assign(states, states);
  }
  return total;
}

DoubleMatrix MixtureLikelihood::class_log_likelihoods(const DenseMixture& mixture) const {
  Prepared prepared;
  prepared.assign(mixture, tree_, tip_rows_);
  DoubleMatrix table(static_cast<int>(mixture.generator_of.size()), patterns_.size());
  const std::vector<std::vector<int>> kin = families(mixture);
  // A grid has many generators. One that only a family's plain subtrees use is made in its turn, in memory at hand.
  std::vector<bool> is_shared(mixture.generators.size());
  for (const std::vector<int>& generator_of : mixture.generator_of) {
    for (const int generator : generator_of)
      is_shared[generator] = is_shared[generator] || generator != generator_of[tree_.commonest_class];
  }
  parallel_for(is_shared.size(), [&](std::size_t generator) {
    if (is_shared[generator]) prepared.make_series(mixture, generator);
  });
  parallel_for(kin.size(), [&](std::size_t family) {
    std::vector<const TransitionSeries*> series = prepared.series;
    if (const int own = mixture.generator_of[kin[family].front()][tree_.commonest_class]; !is_shared[own]) {
      thread_local TransitionSeries passing;
      passing.assign(mixture.generators[own], prepared.longest[own]);
      series[own] = &passing;
    }
    Pass eldest;
    Pass other;
    std::size_t first = 0;
    for (const SubtreePatterns& block : blocks_) {
      for (const int one : kin[family]) {
        Pass::Task task = task_of(mixture, prepared, block, one);
        task.all_series = series;
        task.keeps_rows = false;
        (one == kin[family].front() ? eldest : other).up(task, eldest, table[one] + first);
      }
      first += block.row_below[0].size();
    }
  });
  return table;
}

// With a factor of exp(x) on the rates of one kind, and the exit rates held, a site's log-likelihood is the cumulant
// generating function of their count.
DoubleMatrix MixtureLikelihood::expected_changes(const DenseMixture& mixture,
                                                 std::span<const DoubleMatrix> kinds) const {
  constexpr double kStep = 1e-4;
  DoubleMatrix changes(static_cast<int>(kinds.size()), patterns_.size());
  std::vector<double> terms(mixture.weights.size());
  for (int kind = 0; kind < changes.rows(); ++kind) {
    for (const double step : {kStep, -kStep}) {
      DenseMixture tilted = mixture;
      const double more = std::expm1(step);
      for (DoubleMatrix& generator : tilted.generators) {
        std::transform(generator[0], generator[generator.rows()], kinds[kind][0], generator[0],
                       [more](double rate, double is_counted) { return rate + rate * more * is_counted; });
      }
      const DoubleMatrix table = class_log_likelihoods(tilted);
      for (int pattern = 0; pattern < changes.columns(); ++pattern) {
        for (int one = 0; one < table.rows(); ++one) terms[one] = std::log(mixture.weights[one]) + table[one][pattern];
        changes[kind][pattern] += step > 0 ? log_sum_exp(terms) : -log_sum_exp(terms);
      }
    }
  }
  for (double& count : changes.all()) count = std::max(0.0, count / (2 * kStep));  // Rounding can take 0 below it.
  return changes;
}

}  // namespace codonbayes
