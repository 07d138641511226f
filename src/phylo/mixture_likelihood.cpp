#include "codonbayes/phylo/mixture_likelihood.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <optional>

#include "codonbayes/numeric/parallel.hpp"
#include "codonbayes/numeric/special.hpp"
#include "four_states.hpp"

namespace codonbayes {
namespace {

/// The most values that the rows of a block hold over all classes, unless it is of the least size. Patterns share rows
/// only within a block, so larger ones are faster.
constexpr double kValuesInMemory = 500'000 * 64;
/// Below this many patterns, much of the work is for the branches and not for their rows.
constexpr double kLeastBlock = 32;

/// An inner node keeps two rows for each pattern, and a tip one for each of its symbols.
int patterns_in_block(int nodes, const DoubleMatrix& tip_rows, int classes, double share) {
  const int width = tip_rows.columns() == kNucleotides ? 2 * kNucleotides : tip_rows.stride();
  const double rows_of_node = share * kValuesInMemory / width / classes / nodes;
  return static_cast<int>(std::max({share * kLeastBlock, 8.0, rows_of_node / 1.5, rows_of_node - width / 2.0}));
}

void copy_rows(const DoubleMatrix& from, std::span<const int> source, DoubleMatrix& to) {
  to.reshape(static_cast<int>(source.size()), from.columns());
  for (int row = 0; row < to.rows(); ++row) std::copy_n(from[source[row]], from.stride(), to[row]);
}

void add_to(std::span<double> sums, std::span<const double> terms) {
  std::ranges::transform(sums, terms, sums.begin(), std::plus());
}

bool are_equal(const DoubleMatrix& first, const DoubleMatrix& second) {
  return first.rows() == second.rows() && std::equal(first[0], first[first.rows()], second[0]);
}

int commonest_of(std::span<const int> branch_class) {
  std::vector<int> counts(std::ranges::max(branch_class) + 1);
  for (const int one : branch_class.subspan(1)) ++counts[one];
  return static_cast<int>(std::ranges::max_element(counts) - counts.begin());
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

struct MixtureLikelihood::Propagators : std::vector<std::optional<Propagator>> {
  Propagators() = default;
  Propagators(const DenseMixture& mixture, const DoubleMatrix& tip_rows) { update(mixture, tip_rows); }

  /// Decomposes only the generators that have changed.
  void update(const DenseMixture& mixture, const DoubleMatrix& tip_rows) {
    if (frequencies != mixture.frequencies) generators.clear();
    frequencies = mixture.frequencies;
    generators.resize(mixture.generators.size());
    resize(generators.size());
    parallel_for(size(), [&](std::size_t place) {
      if (at(place) && are_equal(generators[place], mixture.generators[place])) return;
      at(place).emplace(mixture.generators[place], frequencies, tip_rows);
      generators[place] = mixture.generators[place];
    });
  }

  std::vector<double> frequencies;
  std::vector<DoubleMatrix> generators;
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
    const std::span<const int> ends = task.ends;
    branches_.resize(ends.size());
    log_scales_.resize(ends.size());
    for (int node = static_cast<int>(ends.size()) - 1; node >= 0; --node) {
      if (borrows(task, node)) continue;
      BranchRows& branch = branches_[node];
      const Propagator& propagator = task.propagator(node);
      log_scales_[node].assign(task.block.rows[node], 0);
      branch.changes.assign(propagator.counted.size(), {});
      for (DoubleMatrix& changes : branch.changes) changes.assign(task.block.rows[node], propagator.left.rows());
      if (node > 0) swap_passing_rows(task, node);
      if (task.is_tip(node)) {
        copy_rows(task.tip_rows, task.block.tip_symbol[node], branch.top);
        copy_rows(propagator.tip_modes, task.block.tip_symbol[node], branch.modes);
      } else {
        multiply_children(task, node);
        take_from_children(task, node);
        if (node == 0) break;
      }
      push_up(propagator, task.mixture.lengths[node], branch, scratch_);
      if (!branch.changes.empty()) count_up(propagator, task.mixture.lengths[node], branch, scratch_);
      swap_passing_rows(task, node);
    }
    for (const int row : task.block.row_below[0])
      *log_likelihoods++ = std::log(at_root(task, row)) + log_scales_[0][row];
  }

  /// After `up`, writes the expected number of changes of a kind at each pattern of the block.
  void count(const Task& task, int kind, double* changes) const {
    if (never_changes(task)) return;
    const std::vector<double>& frequencies = task.mixture.frequencies;
    const BranchRows& root = branches_[0];
    for (const int row : task.block.row_below[0]) {
      double sum = 0;
      for (std::size_t state = 0; state < frequencies.size(); ++state)
        sum += frequencies[state] * root.foot[row][state] * root.changes[kind][row][state];
      *changes++ = sum / at_root(task, row);
    }
  }

  void clear_gradient(const DenseMixture& mixture) {
    gradient = {std::vector<double>(mixture.frequencies.size()), std::vector<double>(mixture.lengths.size()), {}};
  }

  /// Adds the gradient of the block, given how many sites of each pattern this class accounts for.
  void down(const Task& task, const double* shares) {
    if (never_changes(task)) return add_constant_gradient(task, shares);
    if (has_four_states(task)) return four_.down(task, shares, gradient);
    const std::span<const int> ends = task.ends;
    const int states = static_cast<int>(task.mixture.frequencies.size());
    // The posteriors of the nodes on the way from the root that still have children to visit.
    std::vector<int> open{0};
    posteriors_.resize(std::max<std::size_t>(posteriors_.size(), 1));
    posteriors_[0].assign(task.block.rows[0], states);
    for (const int row : task.block.row_below[0]) {
      const double scale = *shares++ / at_root(task, row);
      for (int state = 0; state < states; ++state) {
        gradient.by_frequency[state] += scale * branches_[0].foot[row][state];
        posteriors_[0][row][state] += scale * branches_[0].foot[row][state] * task.mixture.frequencies[state];
      }
    }
    for (int node = 1; node < std::ssize(ends); ++node) {
      while (ends[open.back()] <= node) open.pop_back();
      const std::size_t depth = open.size();
      if (borrows(task, node)) {
        DoubleMatrix& sums = lender_->borrowed_.try_emplace(node, task.block.rows[node], states).first->second;
        add_rows(posteriors_[depth - 1], task.block.row_below[node], sums);
        node = ends[node] - 1;
        continue;
      }
      posteriors_.resize(std::max(posteriors_.size(), depth + 1));
      if (auto borrowed = borrowed_.extract(node)) {
        posteriors_[depth] = borrowed.mapped();
      } else {
        posteriors_[depth].assign(task.block.rows[node], states);
      }
      add_rows(posteriors_[depth - 1], task.block.row_below[node], posteriors_[depth]);
      swap_passing_rows(task, node);
      if (task.is_tip(node)) {
        copy_rows(task.propagator(node).tip_modes, task.block.tip_symbol[node], branches_[node].modes);
      } else {
        multiply_children(task, node);  // This spoils its scales, which are no longer needed.
      }
      gradient.by_length[node] += pull_down(task.propagator(node), task.mixture.lengths[node], branches_[node],
                                            posteriors_[depth], gradient.of_generator(task.generator(node)), scratch_);
      swap_passing_rows(task, node);
      open.push_back(node);
    }
  }

  ClassGradient gradient;

 private:
  [[nodiscard]] bool borrows(const Task& task, int node) const { return lender_ != nullptr && task.is_plain[node]; }
  [[nodiscard]] const Pass& holder(const Task& task, int node) const { return borrows(task, node) ? *lender_ : *this; }

  static bool has_four_states(const Task& task) {
    return task.mixture.frequencies.size() == kNucleotides && task.propagator(0).counted.empty();
  }

  static bool never_changes(const Task& task) {
    return std::ranges::all_of(task.mixture.generator_of[task.site_class],
                               [&](int generator) { return task.propagators[generator]->values.front() == 0; });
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
      for (int child = node + 1; child < task.ends[node]; child = task.ends[child]) {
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

  /// The foot of an inner branch and the modes of a tip are as quick to make again as to fetch, so all share one place.
  void swap_passing_rows(const Task& task, int node) {
    std::swap(passing_, task.is_tip(node) ? branches_[node].modes : branches_[node].foot);
  }

  void multiply_children(const Task& task, int node) {
    DoubleMatrix& foot = branches_[node].foot;
    foot.reshape(task.block.rows[node], task.tip_rows.columns());
    const auto top_of = [&](int child) -> ChosenRows {
      return {holder(task, child).branches_[child].top, task.block.row_below[child].data()};
    };
    const int second = task.ends[node + 1];
    for (int child = second; child < task.ends[node]; child = task.ends[child])
      multiply_rows(child == second ? top_of(node + 1) : ChosenRows{foot, nullptr}, top_of(child), foot,
                    log_scales_[node]);
  }

  /// Their scales and their counts.
  void take_from_children(const Task& task, int node) {
    const std::span<const int> ends = task.ends;
    for (int child = node + 1; child < ends[node]; child = ends[child]) {
      const std::vector<int>& below = task.block.row_below[child];
      const BranchRows& branch = holder(task, child).branches_[child];
      const std::vector<double>& log_scales = holder(task, child).log_scales_[child];
      for (std::size_t row = 0; row < below.size(); ++row) log_scales_[node][row] += log_scales[below[row]];
      for (std::size_t kind = 0; kind < branches_[node].changes.size(); ++kind) {
        for (int row = 0; row < std::ssize(below); ++row)
          add_to(branches_[node].changes[kind].row(row), branch.changes[kind].row(below[row]));
      }
    }
    for (int child = node + 1; !task.keeps_rows && child < ends[node]; child = ends[child]) {
      if (task.is_plain[child] == task.is_plain[node]) branches_[child] = {};
    }
  }

  [[nodiscard]] double at_root(const Task& task, int row) const {
    const std::vector<double>& frequencies = task.mixture.frequencies;
    return std::inner_product(frequencies.begin(), frequencies.end(), branches_[0].foot[row], 0.0);
  }

  std::vector<BranchRows> branches_;
  std::vector<std::vector<double>> log_scales_;
  std::vector<DoubleMatrix> posteriors_;
  DoubleMatrix passing_;
  bool lends_ = false;
  Pass* lender_ = nullptr;
  std::map<int, DoubleMatrix> borrowed_;  ///< By node: the posteriors of the rest of the family at its top.
  PropagatorScratch scratch_;
  FourStatePass four_;
  std::vector<CodonSet> common_;  ///< By row of the root: the states that all tips allow.
  const SubtreePatterns* common_to_ = nullptr;
};

MixtureLikelihood::MixtureLikelihood(const Tree& tree, std::vector<int> branch_class, const Alignment& alignment,
                                     DoubleMatrix tip_rows, int classes, double share)
    : ends_(tree.subtree_ends()),
      branch_class_(std::move(branch_class)),
      commonest_class_(commonest_of(branch_class_)),
      is_plain_(tree.size(), true),
      tip_rows_(std::move(tip_rows)),
      patterns_(alignment),
      passes_(classes),
      latest_(std::make_unique<Propagators>()) {
  for (int node = tree.size() - 1; node > 0; --node) {
    if (branch_class_[node] != commonest_class_ || !is_plain_[node])
      is_plain_[node] = is_plain_[tree.nodes[node].parent] = false;
  }
  is_plain_[0] = false;
  const int most = patterns_in_block(tree.size(), tip_rows_, classes, share);
  std::span<const int> rest = patterns_.first_site;
  for (std::size_t blocks = (rest.size() + most - 1) / most; blocks > 0; --blocks) {
    blocks_.emplace_back(tree, alignment, rest.first(rest.size() / blocks));
    rest = rest.subspan(rest.size() / blocks);
  }
}

MixtureLikelihood::~MixtureLikelihood() = default;

double MixtureLikelihood::log_likelihood(const DenseMixture& mixture, DenseGradient* gradient) {
  latest_->update(mixture, tip_rows_);
  return evaluate(mixture, *latest_, gradient);
}

std::vector<std::vector<int>> MixtureLikelihood::families(const DenseMixture& mixture) const {
  std::vector<std::vector<int>> all(mixture.generators.size());
  for (int one = 0; one < std::ssize(mixture.generator_of); ++one)
    all[mixture.generator_of[one][commonest_class_]].push_back(one);
  std::erase(all, std::vector<int>());
  return all;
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

  const std::vector<std::vector<int>> kin = families(mixture);
  double total = 0;
  std::vector<double> by_weight(classes);
  std::vector<double> log_weights(classes);
  for (int one = 0; one < classes; ++one) log_weights[one] = std::log(mixture.weights[one]);
  const double* count = patterns_.counts.data();
  for (const SubtreePatterns& block : blocks_) {
    DoubleMatrix table(classes, static_cast<int>(block.row_below[0].size()));
    const auto task = [&](int one) -> Pass::Task {
      return {ends_, branch_class_, is_plain_, tip_rows_, mixture, propagators, block, one};
    };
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
      for (auto one = kin[family].rbegin(); one != kin[family].rend(); ++one)
        passes_[*one].down(task(*one), table[*one]);
    });
  }
  if (gradient == nullptr) return total;

  *gradient = {std::vector<double>(states), std::vector(propagators.size(), DoubleMatrix(states, states)),
               std::move(by_weight), std::vector<double>(ends_.size())};
  for (Pass& pass : passes_) {
    add_to(gradient->frequencies, pass.gradient.by_frequency);
    add_to(gradient->lengths, pass.gradient.by_length);
    for (auto& [generator, sums] : pass.gradient.by_generator)
      add_to(gradient->generators[generator].all(), sums.all());
  }
  parallel_for(propagators.size(), [&](std::size_t at) {
    gradient->generators[at] = propagators[at]->generator_gradient(gradient->generators[at]);
  });
  return total;
}

std::vector<DoubleMatrix> MixtureLikelihood::by_class(const DenseMixture& mixture,
                                                      const Propagators& propagators) const {
  const int classes = static_cast<int>(mixture.generator_of.size());
  const int kinds = static_cast<int>(propagators.front()->counted.size());
  std::vector tables(classes, DoubleMatrix(1 + kinds, patterns_.size()));
  const std::vector<std::vector<int>> kin = families(mixture);
  parallel_for(kin.size(), [&](std::size_t family) {
    Pass eldest;
    Pass other;
    std::size_t first = 0;
    for (const SubtreePatterns& block : blocks_) {
      for (const int one : kin[family]) {
        Pass& pass = one == kin[family].front() ? eldest : other;
        const Pass::Task task{ends_,       branch_class_, is_plain_, tip_rows_,           mixture,
                              propagators, block,         one,       /*keeps_rows=*/false};
        pass.up(task, eldest, tables[one][0] + first);
        for (int kind = 0; kind < kinds; ++kind) pass.count(task, kind, tables[one][1 + kind] + first);
      }
      first += block.row_below[0].size();
    }
  });
  return tables;
}

DoubleMatrix MixtureLikelihood::class_log_likelihoods(const DenseMixture& mixture) const {
  const std::vector<DoubleMatrix> tables = by_class(mixture, Propagators(mixture, tip_rows_));
  DoubleMatrix table(static_cast<int>(tables.size()), patterns_.size());
  for (int one = 0; one < table.rows(); ++one) std::ranges::copy(tables[one].row(0), table[one]);
  return table;
}

DoubleMatrix MixtureLikelihood::expected_changes(const DenseMixture& mixture,
                                                 std::span<const DoubleMatrix> kinds) const {
  Propagators propagators(mixture, tip_rows_);
  for (std::size_t place = 0; place < propagators.size(); ++place) {
    for (DoubleMatrix rates : kinds) {
      std::transform(rates.all().begin(), rates.all().end(), mixture.generators[place][0], rates[0], std::multiplies());
      propagators[place]->count(rates);
    }
  }
  const std::vector<DoubleMatrix> tables = by_class(mixture, propagators);
  DoubleMatrix changes(static_cast<int>(kinds.size()), patterns_.size());
  std::vector<double> terms(tables.size());
  for (int pattern = 0; pattern < changes.columns(); ++pattern) {
    for (std::size_t one = 0; one < terms.size(); ++one)
      terms[one] = std::log(mixture.weights[one]) + tables[one][0][pattern];
    const double site = log_sum_exp(terms);
    for (int kind = 0; kind < changes.rows(); ++kind) {
      double sum = 0;
      for (std::size_t one = 0; one < terms.size(); ++one)
        sum += std::exp(terms[one] - site) * tables[one][1 + kind][pattern];
      changes[kind][pattern] = std::max(0.0, sum);  // Rounding can take a count of 0 below it.
    }
  }
  return changes;
}

}  // namespace codonbayes
