#include "codonbayes/phylo/mixture_likelihood.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <type_traits>

#include "class_pass.hpp"
#include "codonbayes/numeric/parallel.hpp"
#include "codonbayes/numeric/special.hpp"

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

/// A mixture in the terms of the traversals, and their memory.
template <typename Real>
struct MixtureLikelihood::Work {
  explicit Work(const MixtureLikelihood& likelihood)
      : owner(likelihood), states_of_symbol(allowed_states(likelihood.tip_rows_)) {}

  void take(const DenseMixture& given) {
    mixture = &given;
    lengths = owner.tree_.lengths(given.lengths);
    longest.assign(given.generators.size(), 0);
    for (const std::vector<int>& generator_of : given.generator_of) {
      for (std::size_t node = 1; node < lengths.size(); ++node) {
        double& most = longest[generator_of[owner.tree_.branch_class[node]]];
        most = std::max(most, lengths[node]);
      }
    }
    storage.resize(longest.size());
    series.assign(longest.size(), nullptr);
  }

  void make_series(std::size_t generator) {
    storage[generator].assign(mixture->generators[generator], longest[generator]);
    series[generator] = &storage[generator];
  }

  [[nodiscard]] ClassTask<Real> task(const SubtreePatterns& block, int site_class) const {
    return {owner.tree_, owner.tip_rows_, states_of_symbol, *mixture, lengths, series, block, site_class};
  }

  /// From the passes.
  DenseGradient collect_gradient() {
    const int states = static_cast<int>(mixture->frequencies.size());
    DenseGradient all{std::vector<double>(states),
                      std::vector<DoubleMatrix>(series.size()),
                      {},
                      std::vector<double>(mixture->lengths.size())};
    for (ClassPass<Real>& pass : passes) {
      add_to(all.frequencies, pass.gradient.by_frequency);
      for (std::size_t node = 1; node < all.lengths.size(); ++node)
        all.lengths[node] += pass.gradient.by_length[owner.tree_.node_of[node]];
      for (auto& [generator, part] : pass.gradient.by_generator) {
        DoubleMatrix& sums = all.generators[generator];
        sums.rows() == 0 ? std::swap(sums, part) : add_to(sums.all(), part.all());
      }
    }
    for (DoubleMatrix& sums : all.generators) {
      if (sums.rows() == 0) sums.assign(states, states);
    }
    return all;
  }

  const MixtureLikelihood& owner;
  SparseRows states_of_symbol;
  const DenseMixture* mixture = nullptr;
  std::vector<double> lengths;
  // By generator.
  std::vector<double> longest;
  std::vector<TransitionSeries<Real>> storage;
  std::vector<const TransitionSeries<Real>*> series;
  std::vector<ClassPass<Real>> passes;  ///< One for each class of sites.
};

MixtureLikelihood::MixtureLikelihood(const Tree& tree, const std::vector<int>& branch_class, const Alignment& alignment,
                                     DoubleMatrix tip_rows, int classes, double share)
    : tree_(tree, branch_class), tip_rows_(std::move(tip_rows)), patterns_(alignment) {
  const int most = patterns_in_block(tree.size(), tip_rows_, classes, share);
  std::span<const int> rest = patterns_.first_site;
  for (std::size_t blocks = (rest.size() + most - 1) / most; blocks > 0; --blocks) {
    blocks_.emplace_back(tree_.tree, alignment, rest.first(rest.size() / blocks));
    rest = rest.subspan(rest.size() / blocks);
  }
}

MixtureLikelihood::~MixtureLikelihood() = default;

std::vector<std::vector<int>> MixtureLikelihood::families(const DenseMixture& mixture) const {
  std::vector<std::vector<int>> all(mixture.generators.size());
  for (int one = 0; one < std::ssize(mixture.generator_of); ++one)
    all[mixture.generator_of[one][tree_.commonest_class]].push_back(one);
  std::erase(all, std::vector<int>());
  return all;
}

double MixtureLikelihood::log_likelihood(const DenseMixture& mixture, DenseGradient* gradient, Arithmetic arithmetic) {
  if (arithmetic == Arithmetic::kSingle) return evaluate(mixture, in_floats_, gradient);
  in_floats_.reset();  // Its climb has ended, and the rest of the fit can use the memory.
  return evaluate(mixture, in_doubles_, gradient);
}

template <typename Real>
double MixtureLikelihood::evaluate(const DenseMixture& mixture, std::unique_ptr<Work<Real>>& kept,
                                   DenseGradient* gradient) {
  if (!kept) kept = std::make_unique<Work<Real>>(*this);
  Work<Real>& work = *kept;
  work.take(mixture);
  // Ranges flush denormal numbers, which single precision soon reaches.
  parallel_ranges(static_cast<int>(work.series.size()), 1,
                  [&](int generator, int /*end*/) { work.make_series(generator); });
  const int classes = static_cast<int>(mixture.weights.size());
  const int states = static_cast<int>(mixture.frequencies.size());
  std::vector<ClassPass<Real>>& passes = work.passes;
  passes.resize(classes);
  for (ClassPass<Real>& pass : passes)
    pass.gradient = {std::vector<double>(states), std::vector<double>(tree_.ends.size()), {}};

  const std::vector<std::vector<int>> kin = families(mixture);
  const bool is_out_of_range =
      std::is_same_v<Real, float> && std::ranges::any_of(work.series, &TransitionSeries<Real>::has_far_states);
  double total = is_out_of_range ? NAN : 0;
  std::vector<double> by_weight(classes);
  std::vector<double> log_weights(classes);
  for (int one = 0; one < classes; ++one) log_weights[one] = std::log(mixture.weights[one]);
  const double* count = patterns_.counts.data();
  for (const SubtreePatterns& block : blocks_) {
    DoubleMatrix table(classes, static_cast<int>(block.row_below[0].size()));
    const auto for_each_family = [&](const auto& visit) {
      parallel_ranges(static_cast<int>(kin.size()), 1, [&](int family, int /*end*/) { visit(kin[family]); });
    };
    for_each_family([&](const std::vector<int>& family) {
      for (const int one : family) passes[one].up(work.task(block, one), passes[family.front()], table[one]);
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
    for_each_family([&](const std::vector<int>& family) {
      // A fit often leaves a class with all but no weight.
      const auto is_idle = [&](int one) { return std::ranges::max(table.row(one)) < kNegligibleShare; };
      if (std::ranges::all_of(family, is_idle)) return;
      for (auto one = family.rbegin(); one != family.rend(); ++one)
        passes[*one].down(work.task(block, *one), table[*one]);
    });
  }
  if (gradient == nullptr) return total;

  *gradient = work.collect_gradient();
  gradient->weights = std::move(by_weight);
  return total;
}

DoubleMatrix MixtureLikelihood::class_log_likelihoods(const DenseMixture& mixture) const {
  Work<double> work(*this);
  work.take(mixture);
  DoubleMatrix table(static_cast<int>(mixture.generator_of.size()), patterns_.size());
  const std::vector<std::vector<int>> kin = families(mixture);
  // A grid has many generators. One that only a family's plain subtrees use is made in its turn, in memory at hand.
  std::vector<bool> is_shared(mixture.generators.size());
  for (const std::vector<int>& generator_of : mixture.generator_of) {
    for (const int generator : generator_of)
      is_shared[generator] = is_shared[generator] || generator != generator_of[tree_.commonest_class];
  }
  parallel_for(is_shared.size(), [&](std::size_t generator) {
    if (is_shared[generator]) work.make_series(generator);
  });
  parallel_for(kin.size(), [&](std::size_t family) {
    std::vector<const TransitionSeries<double>*> series = work.series;
    if (const int own = mixture.generator_of[kin[family].front()][tree_.commonest_class]; !is_shared[own]) {
      thread_local TransitionSeries<double> passing;
      passing.assign(mixture.generators[own], work.longest[own]);
      series[own] = &passing;
    }
    ClassPass<double> eldest;
    ClassPass<double> other;
    std::size_t first = 0;
    for (const SubtreePatterns& block : blocks_) {
      for (const int one : kin[family]) {
        ClassTask<double> task = work.task(block, one);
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
