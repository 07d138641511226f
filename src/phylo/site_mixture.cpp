#include "codonbayes/phylo/site_mixture.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>

#include "codonbayes/numeric/special.hpp"
#include "likelihood_method.hpp"
#include "site_groups.hpp"

namespace codonbayes {
namespace {

using CodonDoubles = CodonVector<double>;
using MixtureTerm = SiteMixture::Term;

std::vector<double> sum_by_site(int sites, std::span<const MixtureTerm> terms, std::span<const double> logs) {
  std::vector<double> sums(sites, -INFINITY);
  for (std::size_t first = 0, last = 0; first < terms.size(); first = last) {
    while (last < terms.size() && terms[last].site == terms[first].site) ++last;
    const auto own = logs.subspan(first, last - first);
    if (*std::ranges::max_element(own) > -INFINITY) sums[terms[first].site] = log_sum_exp(own);
  }
  return sums;
}

/// The terms with their posterior probabilities, in rounds that each have a site at most once.
std::vector<std::vector<MixtureTerm>> posterior_rounds(const SiteTrees& trees, const SiteMixture& mixture) {
  constexpr double kNegligible = -18;
  if (std::ssize(mixture.terms) == trees.sites()) {
    std::vector<MixtureTerm> certain = mixture.terms;
    for (MixtureTerm& term : certain) term.log_weight = 0;
    return {certain};
  }
  const std::vector<double> logs = term_log_likelihoods(trees, mixture);
  const std::vector<double> totals = sum_by_site(trees.sites(), mixture.terms, logs);
  std::vector<std::vector<MixtureTerm>> rounds;
  std::vector<std::size_t> taken(trees.sites());
  for (std::size_t place = 0; place < logs.size(); ++place) {
    const MixtureTerm& term = mixture.terms[place];
    if (logs[place] - totals[term.site] < kNegligible) continue;
    if (taken[term.site] == rounds.size()) rounds.emplace_back();
    rounds[taken[term.site]++].push_back({term.site, term.group, logs[place] - totals[term.site]});
  }
  return rounds;
}

/// What the way down the tree needs of a jump matrix R.
struct DownwardTables {
  JumpTable<double> transposed;
  std::array<JumpTable<double>, 2> changes;  ///< The synonymous jumps of R, and the non-synonymous ones.

  void assign(const JumpTable<double>& table, const GeneticCode& code) {
    transposed.stay = table.stay;
    for (JumpTable<double>& part : changes) part.stay.fill(0);
    for (int move = 0; move < kMoves; ++move) {
      for (int codon = 0; codon < kCodons; ++codon) {
        const int neighbour = codon ^ kMoveMasks[move];
        transposed.move[move][codon] = table.move[move][neighbour];
        const bool synonymous = code.amino_acid(codon) == code.amino_acid(neighbour);
        changes[0].move[move][codon] = synonymous ? table.move[move][codon] : 0;
        changes[1].move[move][codon] = synonymous ? 0 : table.move[move][codon];
      }
    }
  }
};

/// Takes the posterior of the codon from the root to the tips, for one site after another.
class DownwardPass {
 public:
  void reset(const PruningTask& task, const GeneticCode& code) {
    trees_ = &task.trees;
    counts_ = &task.counts;
    branch_class_ = task.branch_class;
    pruning_.reset(task);
    tables_.resize(task.process.tables.size());
    std::vector<bool> known(tables_.size());
    for (int node = 1; node < trees_->nodes(); ++node) {
      if (!known[branch_class_[node]]) tables_[branch_class_[node]].assign(pruning_.process().table(node), code);
      known[branch_class_[node]] = true;
    }
    posteriors_.resize(trees_->nodes());
    forward_.resize(counts_->most_terms());
  }

  void add(int site, double weight, const PastSums& sums) {
    if (!pruning_.prune(site, false))
      throw std::runtime_error("site " + std::to_string(site + 1) + " is impossible at a stored state");
    normalise(0, sum_series<double>({&pruning_.root(), &kUnit, 1, 1}, posteriors_[0]));
    const auto symbols = trees_->symbols(site);
    for (int node = 1; node < trees_->nodes(); ++node) {
      const bool has_data = symbols[node] != kMissing;
      const bool is_counted = has_data && !sums.synonymous.empty();
      if (!is_counted && !is_inner(node)) continue;
      const Series<double> foot = enter_branch(node, has_data);
      if (is_counted) count_changes(node, weight, static_cast<std::size_t>(site) * trees_->nodes() + node, sums);
      if (!is_inner(node)) continue;
      if (has_data) {
        const Series<double>& below = pruning_.series(node);
        normalise(node, multiply_series(foot, {below.powers, &kUnit, 1, below.scale}, posteriors_[node]));
      } else {
        normalise(node, sum_series(foot, posteriors_[node]));
      }
    }
    if (sums.codons.empty()) return;
    float* sum = &sums.codons[sums.codons.size() / trees_->sites() * site];
    for (int node = 0; node < trees_->nodes(); ++node) {
      if (!is_inner(node)) continue;
      for (const double probability : posteriors_[node]) *sum++ += static_cast<float>(weight * probability);
    }
  }

 private:
  static constexpr double kUnit = 1;

  [[nodiscard]] bool is_inner(int node) const { return trees_->end(node) > node + 1; }

  void normalise(int node, double sum) {
    const double scale = 1 / sum;
    for (double& probability : posteriors_[node]) probability *= scale;
  }

  /// Sets `forward_[n]` to what the data outside the branch say of the codon after n jumps on it, and returns what they
  /// say of the codon at its foot.
  Series<double> enter_branch(int node, bool has_data) {
    CodonDoubles& top = forward_[0] = posteriors_[trees_->parent(node)];
    if (has_data) {
      CodonDoubles below;
      sum_series(pruning_.series(node), below);
      for (int codon = 0; codon < kCodons; ++codon) top[codon] = below[codon] > 0 ? top[codon] / below[codon] : 0;
    }
    const int terms = counts_->terms(node, false);
    apply_jumps(tables_[branch_class_[node]].transposed, top, std::span(forward_).subspan(1, terms - 1));
    return {forward_.data(), counts_->weights<double>(node), terms, 1};
  }

  // If jump n + 1 is a change, what follows it weighs after(n) = sum over m of weight(n + 1 + m) R^m partial.
  void count_changes(int node, double weight, std::size_t place, const PastSums& sums) {
    const Series<double>& series = pruning_.series(node);
    CodonDoubles after{};
    CodonDoubles product{};
    for (int n = series.terms - 2; n >= 0; --n) {
      apply_jumps(pruning_.process().table(node), after, std::span(&product, 1));
      const std::array both{product, series.powers[0]};
      const std::array weights{1.0, series.weights[n + 1] * series.scale};
      sum_series<double>({both.data(), weights.data(), 2, 1}, after);
      for (int kind = 0; kind < 2; ++kind) {
        apply_jumps(tables_[branch_class_[node]].changes[kind], after, std::span(&product, 1));
        (kind == 0 ? sums.synonymous : sums.nonsynonymous)[place] +=
            multiply_series<double>({&product, &kUnit, 1, 1}, {&forward_[n], &kUnit, 1, weight}, product);
      }
    }
  }

  const SiteTrees* trees_ = nullptr;
  const JumpCounts* counts_ = nullptr;
  std::span<const int> branch_class_;
  Pruning<double> pruning_;
  std::vector<DownwardTables> tables_;  ///< By class of branches.
  std::vector<CodonDoubles> posteriors_;
  std::vector<CodonDoubles> forward_;
};

}  // namespace

SiteProcesses SiteMixture::processes(std::span<const Term> chosen) const {
  std::vector<int> groups(chosen.size());
  std::ranges::transform(chosen, groups.begin(), &Term::group);
  return {std::move(groups), branch_class, lengths,
          [this, chosen](int place, GroupProcess& process) { fill(chosen[place].group, process); }};
}

std::vector<double> term_log_likelihoods(const SiteTrees& trees, const SiteMixture& mixture) {
  if (mixture.terms.empty()) return {};
  std::vector<double> logs = log_likelihoods_at(
      trees, mixture.processes(mixture.terms), [&](int place) { return mixture.terms[place].site; }, kQuickLikelihood);
  for (std::size_t place = 0; place < logs.size(); ++place) logs[place] += mixture.terms[place].log_weight;
  return logs;
}

std::vector<double> mixture_log_likelihoods(const SiteTrees& trees, const SiteMixture& mixture) {
  return sum_by_site(trees.sites(), mixture.terms, term_log_likelihoods(trees, mixture));
}

void reconstruct_sites(const SiteTrees& trees, const GeneticCode& code, const SiteMixture& mixture,
                       const PastSums& sums) {
  JumpCountLadder ladder(mixture.lengths, kQuickLikelihood.truncation);
  for (const std::vector<MixtureTerm>& round : posterior_rounds(trees, mixture)) {
    for_each_batch(mixture.processes(round), [&](std::span<const int> places, const GroupProcess& process) {
      std::vector<int> sites;
      for (const int place : places) sites.push_back(round[place].site);
      const int rung = uniformization_rung(trees, sites, process, mixture.lengths, kQuickLikelihood);
      thread_local DownwardPass pass;
      pass.reset({trees, mixture.branch_class, process, rate_of_rung(rung), ladder.at(rung), /*keep_powers=*/true},
                 code);
      for (const int place : places) pass.add(round[place].site, std::exp(round[place].log_weight), sums);
    });
  }
}

}  // namespace codonbayes
