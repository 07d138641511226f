#include "codonbayes/phylo/omega_statistics.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "class_odds.hpp"

namespace codonbayes {
namespace {

/// An event hands all that lies below it from one codon to another. The root takes the whole tree from none.
template <typename Visit>
void for_each_handover(const History& history, const Visit& visit) {
  visit(Event{.branch = 0, .position = 0, .from = kUnobserved, .to = history.root});
  for (const Event& event : history.events) visit(event);
}

/// The branches with data, each with its time multiplied by a weight.
class WeightedTree {
 public:
  template <typename Weight>
  WeightedTree(const ClassedHistories& given, const Weight& of_branch_class)
      : own_(given.times.size()), below_(own_.size()) {
    const SiteTrees& trees = given.histories.trees();
    for (int node = trees.nodes() - 1; node > 0; --node) {
      if (trees.has_data(node)) own_[node] = given.times[node] * of_branch_class(given.branch_class[node]);
      below_[trees.parent(node)] += own_[node] + below_[node];
    }
  }

  [[nodiscard]] double below(const Event& event) const {
    return (1.0 - event.position) * own_[event.branch] + below_[event.branch];
  }

 private:
  std::vector<double> own_;
  std::vector<double> below_;
};

WeightedTree unweighted_tree(const ClassedHistories& given) {
  return {given, [](int /*branch_class*/) { return 1.0; }};
}

double change_of_exit(const RateTable& table, const Event& event) {
  const auto exit = [&](int codon) { return codon == kUnobserved ? 0 : table.exit[codon]; };
  return exit(event.to) - exit(event.from);
}

bool changes_codon(const Event& event) { return event.branch > 0 && event.is_substitution(); }

bool is_synonymous(const GeneticCode& code, const Event& event) {
  return code.amino_acid(event.from) == code.amino_acid(event.to);
}

int move_of(const Event& event) {
  const auto mask = static_cast<unsigned>(event.from ^ event.to);
  const int position = std::countr_zero(mask) / 2;
  return 3 * position + static_cast<int>(mask >> 2 * position) - 1;
}

}  // namespace

CodonTotals::CodonTotals(const ClassedHistories& given) {
  const ClassTable& classes = given.classes;
  const WeightedTree plain = unweighted_tree(given);
  std::vector<WeightedTree> by_omega;
  for (const auto& one : classes.sites)
    by_omega.emplace_back(given, [&](int branch_class) { return classes.omegas[one.omega[branch_class]]; });

  for (std::size_t site = 0; site < given.site_class.size(); ++site) {
    const History& history = given.histories.all()[site];
    const int one = given.site_class[site];
    const double alpha = classes.alpha(one);
    ++roots_[history.root];
    for_each_handover(history, [&](const Event& event) {
      const auto hand_over = [&](ByCodon& times, double time) {
        times[event.from] -= time;
        times[event.to] += time;
      };
      hand_over(synonymous_time_, alpha * plain.below(event));
      hand_over(nonsynonymous_time_, by_omega[one].below(event));
      if (changes_codon(event)) ++moves_[move_of(event)][event.from];
    });
  }
}

double CodonTotals::log_likelihood(const NeutralRates& rates) const {
  const auto term = [](double count, double rate) { return count > 0 ? count * std::log(rate) : 0; };
  double sum = 0;
  for (int codon = 0; codon < kCodons; ++codon) {
    // Rounding can leave a trace of time in a codon that cannot occur, whatever its rates.
    if (rates.frequencies[codon] == 0) continue;
    sum += term(roots_[codon], rates.frequencies[codon]) - synonymous_time_[codon] * rates.synonymous.exit[codon] -
           nonsynonymous_time_[codon] * rates.nonsynonymous.exit[codon];
    for (int move = 0; move < kMoves; ++move)
      sum += term(moves_[move][codon], rates.synonymous.move[move][codon] + rates.nonsynonymous.move[move][codon]);
  }
  return sum;
}

std::vector<BranchTotals> branch_totals(const ClassedHistories& given) {
  const SiteTrees& trees = given.histories.trees();
  const ClassTable& classes = given.classes;
  struct Change {
    double on_branch = 0;  ///< Of the mean exit rate along it.
    double below = 0;
  };
  // At omega = 1 for each class of sites, and last the synonymous exits of all.
  std::vector changes(classes.sites.size() + 1, std::vector<Change>(trees.nodes()));
  std::vector<BranchTotals> totals(trees.nodes());
  for (std::size_t site = 0; site < given.site_class.size(); ++site) {
    const int one = given.site_class[site];
    const double alpha = classes.alpha(one);
    for_each_handover(given.histories.all()[site], [&](const Event& event) {
      const auto add = [&](std::vector<Change>& to, double change) {
        to[event.branch].on_branch += (1.0 - event.position) * change;
        to[event.branch].below += change;
      };
      add(changes.back(), alpha * change_of_exit(given.rates.synonymous, event));
      add(changes[one], change_of_exit(given.rates.nonsynonymous, event));
      if (!changes_codon(event)) return;
      BranchTotals& branch = totals[event.branch];
      ++(is_synonymous(given.code, event) ? branch.synonymous : branch.nonsynonymous).events;
    });
  }

  for (int node = 1; node < trees.nodes(); ++node) {
    if (!trees.has_data(node)) continue;
    const auto exposure = [&](std::vector<Change>& of) {
      const double inherited = of[trees.parent(node)].below;
      of[node].below += inherited;
      return std::max(0.0, inherited + of[node].on_branch);
    };
    totals[node].synonymous.exposure = exposure(changes.back());
    for (std::size_t one = 0; one < classes.sites.size(); ++one) {
      const double omega = classes.omegas[classes.sites[one].omega[given.branch_class[node]]];
      totals[node].nonsynonymous.exposure += omega * exposure(changes[one]);
    }
  }
  return totals;
}

SiteTotals::SiteTotals(const ClassedHistories& given, bool omega_varies) {
  const int branch_classes = omega_varies ? static_cast<int>(given.classes.sites.front().omega.size()) : 0;
  std::vector<WeightedTree> parts{unweighted_tree(given)};
  for (int kept = 0; kept < branch_classes; ++kept)
    parts.emplace_back(given, [kept](int branch_class) { return branch_class == kept ? 1.0 : 0.0; });

  totals_.assign(2 + 2 * branch_classes, static_cast<int>(given.site_class.size()));
  for (int site = 0; site < totals_.columns(); ++site) {
    for_each_handover(given.histories.all()[site], [&](const Event& event) {
      totals_[1][site] += change_of_exit(given.rates.synonymous, event) * parts[0].below(event);
      const double change = change_of_exit(given.rates.nonsynonymous, event);
      for (int part = 1; part <= branch_classes; ++part)
        totals_[2 * part + 1][site] += change * parts[part].below(event);
      if (!changes_codon(event)) return;
      const int part = is_synonymous(given.code, event) ? 0 : 1 + given.branch_class[event.branch];
      if (part > branch_classes) return;
      ++totals_[2 * part][site];
      ++events_;
    });
  }
}

double SiteTotals::log_likelihood(const ClassTable& classes, double log_stretch) {
  constexpr double kLeastRate = 1e-300;  // The lowest class of a beta can be at 0.
  const double stretch = std::exp(log_stretch);
  const int parts = totals_.rows() / 2;
  coefficients_.reshape(static_cast<int>(classes.sites.size()), totals_.rows() + 1);
  for (int one = 0; one < coefficients_.rows(); ++one) {
    double* coefficient = coefficients_[one];
    for (int part = 0; part < parts; ++part) {
      const double rate = part == 0 ? classes.alpha(one) : classes.omegas[classes.sites[one].omega[part - 1]];
      *coefficient++ = std::log(std::max(rate, kLeastRate));
      *coefficient++ = -rate * stretch;
    }
    *coefficient = std::log(classes.sites[one].weight);
  }
  return events_ * log_stretch + weigh_classes(coefficients_, totals_, odds_);
}

}  // namespace codonbayes
