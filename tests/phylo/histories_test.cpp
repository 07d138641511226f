#include "codonbayes/phylo/histories.hpp"

#include <gtest/gtest.h>

#include <functional>

#include "../../src/phylo/series_fit.hpp"
#include "codonbayes/phylo/branch_statistics.hpp"
#include "codonbayes/phylo/merged_paths.hpp"
#include "codonbayes/phylo/simulation.hpp"
#include "codonbayes/phylo/site_statistics.hpp"
#include "one_profile.hpp"
#include "support/sample_mean.hpp"

namespace codonbayes {
namespace {

// (A, (B, C), (D, E))
const std::vector<int> kParents{0, 0, 2, 2, 0, 5, 5};

/// Calls `visit(branch, codon, next, fraction)` for each stretch of a history in one codon. `next` is the codon that it
/// changes to, or `codon` if it ends otherwise.
void walk(const Tree& tree, const History& history, const std::function<void(int, int, int, double)>& visit) {
  std::vector<int> codons(tree.size(), history.root);
  auto event = history.events.begin();
  for (int node = 1; node < tree.size(); ++node) {
    int& codon = codons[node] = codons[tree.nodes[node].parent];
    double position = 0;
    for (; event != history.events.end() && event->branch == node; ++event) {
      ASSERT_EQ(event->from, codon);
      ASSERT_GE(event->position, position);
      visit(node, codon, event->is_substitution() ? event->to : codon, event->position - position);
      position = event->position;
      codon = event->to;
    }
    if (codon != kUnobserved) visit(node, codon, codon, 1 - position);
  }
  ASSERT_EQ(event, history.events.end());
}

/// A sum along a branch: off the diagonal, what a substitution adds; on it, what a unit of length in a codon adds.
struct Functional {
  std::string name;
  dense::Matrix weights{};
};

std::vector<Functional> functionals(const dense::Matrix& rates) {
  const GeneticCode code;
  std::vector<Functional> list{{"synonymous changes"}, {"non-synonymous changes"}, {"exit rate"}, {"dwell in alanine"}};
  for (int from = 0; from < kCodons; ++from) {
    for (int to = 0; to < kCodons; ++to) {
      if (from != to) list[code.amino_acid(from) == code.amino_acid(to) ? 0 : 1].weights[from][to] = 1;
    }
    list[2].weights[from][from] = -rates[from][from];
    list[3].weights[from][from] = code.amino_acid(from) == 0 ? 1 : 0;
  }
  return list;
}

/// Tilting the rates by exp(epsilon * functional) gives its moment generating function.
double conditional_expectation(const Tree& tree, const Alignment& alignment, const OneProfile& model,
                               std::vector<dense::Matrix> transitions, int node, const Functional& functional) {
  constexpr double kEpsilon = 1e-5;
  const auto tilted = [&](double epsilon) {
    dense::Matrix rates = model.generator(node);
    for (int from = 0; from < kCodons; ++from) {
      for (int to = 0; to < kCodons; ++to)
        rates[from][to] += epsilon * functional.weights[from][to] * (from == to ? 1 : rates[from][to]);
    }
    transitions[node] = dense::exponential(rates, model.lengths[node]);
    return dense::site_log_likelihood(tree, alignment, {}, 0, dense::equilibrium(model.parameters), transitions);
  };
  return (tilted(kEpsilon) - tilted(-kEpsilon)) / (2 * kEpsilon);
}

/// Checks the histories of sites that all have the data of the alignment's first.
void expect_conditional_law(const Tree& tree, const Alignment& alignment, const OneProfile& model,
                            std::span<const History> histories, const std::vector<int>& branches) {
  const auto transitions = model.transitions();
  for (const int node : branches) {
    for (const Functional& functional : functionals(model.generator(node))) {
      SampleMean sample;
      for (const History& history : histories) {
        double sum = 0;
        walk(tree, history, [&](int branch, int codon, int next, double fraction) {
          if (branch != node) return;
          sum += fraction * model.lengths[node] * functional.weights[codon][codon];
          if (next != codon) sum += functional.weights[codon][next];
        });
        sample.add(sum);
      }
      const double grain = functional.weights[0][0] == 0 && functional.weights[36][36] == 0 ? 1 : model.lengths[node];
      EXPECT_TRUE(
          sample.agrees_with(conditional_expectation(tree, alignment, model, transitions, node, functional), grain))
          << functional.name << " on branch " << node;
    }
  }
}

struct Case {
  std::string name;
  std::vector<double> lengths;
  std::string column;
  AminoAcidVector log_profile;
  std::vector<double> sizes = {1};
  std::vector<int> branches = {1, 2, 3, 5, 7};
  /// A capped codon has no idle jumps, so stirring cannot spread it up the tree, and only has to keep the law.
  bool has_capped_ancestors = false;
};

std::ostream& operator<<(std::ostream& out, const Case& example) { return out << example.name; }

class HistoryLaw : public testing::TestWithParam<Case> {
 protected:
  /// Every site is a chain of its own. They start from histories under other rates, so a move that does nothing fails.
  static void expect_convergence(const std::function<void(Histories&, const SiteProcesses&, Randomness&)>& run) {
    constexpr int kSites = 4000;
    const Case& example = GetParam();
    const Tree tree = tree_from_parents(kParents, example.lengths);
    const Alignment alignment = alignment_from_columns(tree, std::vector(kSites, example.column));
    const SiteTrees trees(tree, alignment, {});
    Histories histories(trees);
    Randomness random(1, 0, 0);
    OneProfile other(tree, kSites, example.log_profile, {0.7});
    for (double& length : other.lengths) length *= 1.5;
    histories.redraw(other.processes(), random.family());

    const OneProfile model(tree, kSites, example.log_profile, example.sizes);
    run(histories, model.processes(), random);
    expect_conditional_law(tree, alignment, model, histories.all(), example.branches);
  }
};

TEST_P(HistoryLaw, IsReachedByRedrawing) {
  expect_convergence([](Histories& histories, const SiteProcesses& processes, Randomness& random) {
    for (int pass = 0; pass < 40; ++pass) histories.redraw(processes, random.family());
  });
}

TEST_P(HistoryLaw, IsReachedByStirring) {
  expect_convergence([](Histories& histories, const SiteProcesses& processes, Randomness& random) {
    for (int pass = 0; pass < 40 && GetParam().has_capped_ancestors; ++pass)
      histories.redraw(processes, random.family());
    for (int pass = 0; pass < 150; ++pass) histories.stir(processes, random.family());
  });
}

const std::vector<double> kOrdinary{0.3, 0.1, 0.2, 0.05, 0.15, 0.1, 0.25};
const AminoAcidVector kMild = log_profile_of({{'A', 0.5}, {'V', 0.2}, {'S', 0.1}}, 0.01);
const AminoAcidVector kStiff = log_profile_of({{'A', 0.7}, {'S', 0.3}, {'V', 1e-4}}, 1e-12);

INSTANTIATE_TEST_SUITE_P(
    Sites, HistoryLaw,
    testing::Values(Case{"Ordinary", kOrdinary, "GCT GTT GCC GTT TCT", kMild},
                    Case{"LongBranches", {6, 0.5, 2, 0.1, 1, 0.3, 0.2}, "GCT GTT GCC GTT TCT", kMild},
                    Case{"UnfitTip", kOrdinary, "GCT GCC GCT GTT GCA", kStiff, {1}, {1, 2, 3, 5, 7}, true},
                    Case{"UnfitRoot", kOrdinary, "GCT GAT GCT GTT GCA", kStiff, {1}, {1, 2, 3, 5, 7}, true},
                    Case{"FitnessValley", kOrdinary, "TCT AGT AGC TCA TCT", log_profile_of({{'S', 1}}, 1e-4)},
                    Case{"Ambiguous", kOrdinary, "GCT/GTT GTT --- TCT/TCC/GCA GCA", kMild},
                    Case{"MissingClade", kOrdinary, "GCT --- --- GTT TCT", kMild, {1}, {1, 5, 6, 7}},
                    Case{"SizesByBranch", kOrdinary, "GCT GTT GCC GAT TCT", kMild, {0.3, 3, 1}}),
    testing::PrintToStringParamName());

TEST(Histories, KeepTheirLawWhereFarMoreJumpsAreNeededThanExpected) {
  // Tryptophan and lysine differ at two positions, with stops in between; the branches are so short that the series
  // are cut early, and that single precision runs out.
  constexpr int kSites = 4000;
  const Tree tree = tree_from_parents(kParents, {1e-7, 1e-3, 2e-4, 1e-4, 1e-3, 1e-7, 3e-7});
  const Alignment alignment = alignment_from_columns(tree, std::vector<std::string>(kSites, "TGG TAC TGG AAA CCC"));
  const SiteTrees trees(tree, alignment, {});
  const OneProfile model(tree, kSites, kMild);
  Histories histories(trees);
  Randomness random(1, 0, 0);
  for (int pass = 0; pass < 30; ++pass) histories.redraw(model.processes(), random.family());
  expect_conditional_law(tree, alignment, model, histories.all(), {2, 3, 5, 6, 7});
}

// The tests of the law see too few histories that do not fit to notice a wrong chance.
TEST(Histories, FitTheirSeriesAsOftenAsDrawnIdleJumpsDo) {
  const Tree tree = tree_from_parents(kParents, kOrdinary);
  const Alignment alignment = alignment_from_columns(tree, {"GCT GTT --- GTT/GAT TCA", "GCT --- --- TGG GCC"});
  const SiteTrees trees(tree, alignment, {});
  const OneProfile model(tree, alignment.sites, kMild, {0.3, 3, 1});
  const SiteProcesses processes = model.processes();
  Histories histories(trees);
  Randomness random(1, 0, 0);
  histories.redraw(processes, random.family());
  Stream stream = random.stream();
  for_each_capped_batch(trees, processes, [&](std::span<const int> sites, const CappedProcess& capped) {
    const JumpCounts counts(model.lengths, capped.cap(), {.tail = 0.02, .least = 5, .spare = 0});
    for (const int site : sites) {
      const History& history = histories.all()[site];
      const SiteSeries series(trees, site, counts, /*with_spare=*/false);
      std::vector<double> means(tree.size());
      std::vector<int> room(tree.size());
      for (int node = 1; node < tree.size(); ++node) room[node] = counts.terms(node, false);
      walk(tree, history, [&](int branch, int codon, int next, double fraction) {
        const double idle_rate = std::max(0.0, capped.cap() + model.generator(branch)[codon][codon]);
        means[branch] += fraction * model.lengths[branch] * idle_rate;
        room[branch] -= next != codon ? 1 : 0;
      });
      SampleMean difference;
      for (int draw = 0; draw < 200'000; ++draw) {
        bool fits = true;
        for (int node = 1; node < tree.size(); ++node) fits &= stream.poisson(means[node]) < room[node];
        difference.add((fits ? 1 : 0) - (series.hold(history, capped, stream.uniform()) ? 1 : 0));
      }
      EXPECT_TRUE(difference.agrees_with(0));
      EXPECT_LT(series.chance(history, capped), 0.99);
    }
  });
}

TEST(MergedPaths, GiveTheStatisticsOfTheHistoriesThatTheyLayOnNewLengths) {
  const Tree tree = tree_from_parents({0, 0, 2, 3, 3, 2, 0, 7, 7}, std::vector(9, 0.4));
  std::vector<std::string> columns;
  for (int copy = 0; copy < 20; ++copy) {
    columns.insert(columns.end(), {"GCT GTT --- --- TCT GCA", "GCT --- GAT/AAA --- --- GCC", "GTT GCT --- TCA GCT ---",
                                   "--- --- GCC GTT --- ---"});
  }
  const SiteTrees trees(tree, alignment_from_columns(tree, columns), {});
  const OneProfile model(tree, columns.size(), kMild);
  const dense::Matrix rates = model.generator(1);
  Histories histories(trees);
  histories.redraw(model.processes(), Randomness(1, 0, 0).family());
  const auto statistics = [&] {
    std::vector<RateStatistic> branches(tree.size());
    for (const History& history : histories.all()) {
      walk(tree, history, [&](int branch, int codon, int next, double fraction) {
        branches[branch].events += next != codon ? 1 : 0;
        branches[branch].exposure -= fraction * rates[codon][codon];
      });
    }
    return branches;
  };
  const std::vector<std::uint8_t> may_join{0, 0, 0, 1, 1, 1, 1, 0, 1, 0};
  const auto shared_out = [&](const MergedPaths& merged) {
    std::vector<RateStatistic> branches = statistics();
    merged.share_out([&](int /*site*/, int /*branch*/, int codon) { return -rates[codon][codon]; }, branches);
    return branches;
  };

  const MergedPaths merged(histories, may_join, model.lengths);
  const std::vector<RateStatistic> before = statistics();
  const std::vector<RateStatistic> shared = shared_out(merged);
  const std::vector<double> lengths{0, 0.4, 1.5, 0.02, 0.7, 0.1, 0.9, 0.05, 0.6, 0.2};
  merged.lay_on(lengths, histories);
  const std::vector<RateStatistic> after = statistics();
  const std::vector<RateStatistic> shared_after = shared_out({histories, may_join, lengths});

  double exits_left = 0;
  double events_left = 0;
  for (int node = 1; node < tree.size(); ++node) {
    exits_left += lengths[node] * (after[node].exposure - shared[node].exposure);
    events_left += after[node].events - shared[node].events;
    EXPECT_EQ(shared_after[node].events, shared[node].events);
    EXPECT_NEAR(shared_after[node].exposure, shared[node].exposure, 1e-3);
  }
  for (const MergedPaths::Path& path : merged.paths()) events_left -= path.events;
  EXPECT_NEAR(exits_left, 0, 1e-3);
  EXPECT_EQ(events_left, 0);
  EXPECT_GT(after[2].events, before[2].events);
}

TEST(Simulation, FollowsTheProcess) {
  constexpr int kSites = 20'000;
  const Tree tree = tree_from_parents(kParents, kOrdinary);
  const OneProfile model(tree, kSites, kMild, {0.3, 3, 1});
  Alignment alignment = gaps_for(tree, kSites);
  const auto histories = simulate_sites(tree, model.processes(), Randomness(1, 0, 0).family(), alignment);
  expect_conditional_law(tree, gaps_for(tree, 1), model, histories, {1, 2, 3, 7});
  for (int site = 0; site < kSites; ++site) {
    int last = 0;
    walk(tree, histories[site], [&](int /*branch*/, int codon, int /*next*/, double /*fraction*/) { last = codon; });
    ASSERT_EQ(alignment.at(4, site), last);
  }
}

class Statistics : public testing::Test {
 protected:
  Statistics() {
    histories.redraw(model.processes(), Randomness(1, 0, 0).family());
    for (int a = 0; a < kAminoAcids; ++a) log_fitness[a][0] = static_cast<float>(kMild[a]);
    tabulate_fitness(model.mutation(), {}, log_fitness, table);
  }

  Tree tree = tree_from_parents(kParents, kOrdinary);
  Alignment alignment = alignment_from_columns(
      tree, {"GCT GTT GCC GTT TCT", "GCT/GTT --- --- AAA TGG", "--- --- --- --- ---", "CTG CTA TTA --- CTG"});
  SiteTrees trees{tree, alignment, {}};
  OneProfile model{tree, alignment.sites, kMild};
  Histories histories{trees};
  FloatMatrix log_fitness{kAminoAcids, 1};
  FloatMatrix table;
  dense::Matrix rates = model.generator(1);
};

TEST_F(Statistics, OfBranchesAreThoseOfAWalkAlongTheHistories) {
  std::vector<RateStatistic> expected(tree.size());
  for (const History& history : histories.all()) {
    walk(tree, history, [&](int branch, int codon, int next, double fraction) {
      expected[branch].events += next != codon ? 1 : 0;
      expected[branch].exposure -= fraction * rates[codon][codon];
    });
  }
  const auto found =
      branch_statistics(histories, {model.mutation(), table, 1, model.site_group, std::vector(alignment.sites, 1.0)});
  for (int node = 1; node < tree.size(); ++node) {
    EXPECT_EQ(found[node].events, expected[node].events);
    EXPECT_NEAR(found[node].exposure, expected[node].exposure, 1e-5);
  }
}

TEST_F(Statistics, OfSitesAndNucleotidesAddUpToTheDensityOfTheHistories) {
  double expected = 0;
  double expected_exit = 0;
  for (const History& history : histories.all()) {
    expected += std::log(dense::equilibrium(model.parameters)[history.root]);
    walk(tree, history, [&](int branch, int codon, int next, double fraction) {
      expected_exit -= fraction * model.lengths[branch] * rates[codon][codon];
      if (next != codon) expected += std::log(rates[codon][next]);
    });
  }

  const SiteStatistics sites(histories, model.graph, model.lengths, model.effects);
  FloatMatrix totals;
  sites.sum_by(model.site_group, 1, totals);
  double found = 0;
  for (int row = 0; row < sites.rows().dwell(0, 0); ++row) found += totals[row][0] * table[row][0];
  for (int x = 0; x < kNucleotides; ++x)
    found += sites.root_nucleotides()[x] * std::log(model.parameters.frequencies[x]);
  const NucleotideMatrix exposures =
      nucleotide_exposures(model.graph, sites.rows(), totals, table, sites.codon_lengths());
  const NucleotideMatrix mutation = model.mutation().nucleotide_rates;
  double found_exit = 0;
  for (std::size_t change = 0; change < mutation.size(); ++change) {
    if (mutation[change] > 0) found += sites.nucleotide_changes()[change] * std::log(mutation[change]);
    found_exit += exposures[change] * mutation[change];
  }
  EXPECT_NEAR(found, expected, 1e-4);
  EXPECT_NEAR(found_exit, expected_exit, 1e-4);
}

TEST_F(Statistics, InterpolateTheDensityOfTheHistoriesWhereEachBranchHasItsOwnSize) {
  std::vector<int> ladder;
  for (int rung = 0; rung < 12; ++rung) ladder.insert(ladder.end(), 2, 2 * rung);
  const Tree large = tree_from_parents(ladder, std::vector(ladder.size(), 0.15));
  std::vector<double> sizes(large.size());
  for (int node = 0; node < large.size(); ++node) sizes[node] = std::exp(1.5 * std::sin(node));
  const OneProfile varying(large, 20, kMild, sizes);
  Alignment simulated = gaps_for(large, 20);
  const auto truth = simulate_sites(large, varying.processes(), Randomness(1, 0, 0).family(), simulated);
  const SiteTrees site_trees(large, simulated, {});
  Histories drawn(site_trees);
  drawn.assign(truth);

  const SiteStatistics sites(drawn, varying.graph, varying.lengths, varying.effects);
  ASSERT_LT(sites.levels().count(), large.size() / 2);
  tabulate_fitness(varying.mutation(), sites.levels(), log_fitness, table);
  std::vector<dense::Matrix> generators(large.size());
  for (int node = 0; node < large.size(); ++node) generators[node] = varying.generator(node);
  for (int site = 0; site < sites.sites(); ++site) {
    double expected = 0;
    walk(large, truth[site], [&](int branch, int codon, int next, double fraction) {
      expected += fraction * 0.15 * (generators[branch][codon][codon] + varying.mutation().synonymous.exit[codon]);
      if (next != codon)
        expected += std::log(generators[branch][codon][next] / dense::mutation_rate(varying.parameters, codon, next));
    });
    double found = 0;
    for (const auto [row, value] : sites.of(site).subspan(1)) found += value * table[row][0];
    EXPECT_NEAR(found, expected, 1e-3);
  }
}

TEST_F(Statistics, CannotBeUsedOnceStale) {
  const SiteStatistics before_lengths(histories, model.graph, model.lengths, model.effects);
  EXPECT_NO_THROW(before_lengths.require_fresh());
  model.lengths[1] *= 2;
  EXPECT_THROW(before_lengths.require_fresh(), std::logic_error);
  const SiteStatistics before_histories(histories, model.graph, model.lengths, model.effects);
  histories.redraw(model.processes(), Randomness(2, 0, 0).family());
  EXPECT_THROW(before_histories.require_fresh(), std::logic_error);
}

}  // namespace
}  // namespace codonbayes
