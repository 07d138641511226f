#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "codonbayes/core/error.hpp"
#include "codonbayes/core/information.hpp"
#include "codonbayes/data/alphabet.hpp"
#include "codonbayes/numeric/parallel.hpp"
#include "codonbayes/process/substitution_models.hpp"
#include "small_fits.hpp"
#include "support/dense_reference.hpp"
#include "support/every_target.hpp"

namespace codonbayes {
namespace {

using namespace std::string_literals;

const Settings kMixed{{"gamma", 3L}, {"invariant", true}};

Settings with(Settings settings, Settings more) {
  settings.merge(more);
  return settings;
}

/// Rooted, with a polytomy and a marked clade.
Tree seven_tips() {
  Tree tree = tree_from_parents({0, 1, 1, 1, 0, 5, 6, 6, 5, 9, 9}, {.1, .3, .02, .5, .2, .1, .4, .05, .15, .2, .25});
  tree.nodes[6].mark = tree.nodes[7].mark = tree.nodes[8].mark = 1;
  return tree;
}

Dataset blank(const std::string& model, const Tree& tree, std::size_t sites, std::size_t partitions = 0) {
  Dataset data{GeneticCode(), gaps_for(tree, sites), tree};
  data.alignment.alphabet = model_named(model).alphabet.value_or(Alphabet::kNucleotide);
  for (std::size_t part = 0; part < partitions; ++part) data.partitions.push_back({fmt::format("part{}", part), {}});
  for (std::size_t site = 0; site < sites && partitions > 0; ++site)
    data.partitions[site % partitions].sites.push_back(site);
  return data;
}

Dataset drawn(const std::string& model, const Dataset& blank_data, const Settings& settings = {},
              const Arrays& values = {}) {
  return model_named(model).simulate(analysis_of(model, blank_data, settings, values), 1).data;
}

/// With a gap, and an ambiguity between the first two states.
Dataset untidy(const std::string& model, std::size_t sites, std::size_t partitions = 0) {
  Dataset data = drawn(model, blank(model, seven_tips(), sites, partitions));
  data.alignment.at(0, 0) = kMissing;
  data.alignment.at(3, 1) = symbol_for(0b11, data.alignment);
  return data;
}

/// From the definitions: `exchange(i, j)` for i > j.
double slow_log_likelihood(const Dataset& data, const std::function<double(int, int)>& exchange,
                           const std::vector<double>& frequencies, const std::vector<std::array<double, 2>>& classes) {
  const int states = static_cast<int>(frequencies.size());
  dense::Matrix rates{};
  dense::Vector root{};
  double flow = 0;
  for (int from = 0; from < states; ++from) {
    root[from] = frequencies[from];
    for (int to = 0; to < states; ++to) {
      if (to != from)
        rates[from][from] -= rates[from][to] = exchange(std::max(from, to), std::min(from, to)) * frequencies[to];
    }
    flow -= root[from] * rates[from][from];
  }
  std::vector<double> sites(data.alignment.sites);
  for (const auto [weight, rate] : classes) {
    std::vector<dense::Matrix> transitions;
    for (const Node& node : data.tree.nodes)
      transitions.push_back(dense::exponential(rates, node.length.value_or(0) * rate / flow));
    for (std::size_t site = 0; site < sites.size(); ++site) {
      const double value = dense::site_log_likelihood(data.tree, data.alignment, data.code, site, root, transitions);
      if (std::isfinite(value)) sites[site] += weight * std::exp(value);
    }
  }
  return std::accumulate(sites.begin(), sites.end(), 0.0, [](double sum, double site) { return sum + std::log(site); });
}

TEST(SequenceLikelihood, MatchesTheDenseReference) {
  // An exponential law has the means 1 - ln 2 and 1 + ln 2 on the two sides of its median.
  const std::vector<std::array<double, 2>> classes{
      {0.4, (1 - std::log(2)) / 0.8}, {0.4, (1 + std::log(2)) / 0.8}, {0.2, 0}};
  const Settings settings{{"gamma", 2L}, {"invariant", true}};
  const auto expect_match = [&](const std::string& model, const Dataset& data, Arrays values, double expected) {
    values.insert({{"alpha", {1}}, {"p_invariant", {0.2}}});
    on_every_target([&] {
      EXPECT_NEAR(model_named(model).log_likelihood(analysis_of(model, data, settings, values)), expected, 1e-8)
          << model;
    });
  };
  const std::vector<double> bases{0.1, 0.2, 0.3, 0.4};
  const Dataset dna = untidy("gtr", 60);
  const double pairs[4][3] = {{}, {1}, {2, 4}, {3, 5, 6}};
  expect_match("gtr", dna, {{"nucleotide_frequencies", bases}, {"exchangeabilities", {1, 2, 3, 4, 5, 6}}},
               slow_log_likelihood(
                   dna, [&](int i, int j) { return pairs[i][j]; }, bases, classes));
  expect_match("f84", dna, {{"nucleotide_frequencies", bases}, {"kappa", {3}}},
               slow_log_likelihood(
                   dna, [&](int i, int j) { return i - j == 2 ? 1 + 3 / (bases[i] + bases[j]) : 1; }, bases, classes));

  Dataset protein = untidy("wag", 120);
  AminoAcidMatrix matrix{std::vector<double>(190), std::vector<double>(20)};
  for (int pair = 0; pair < 190; ++pair) matrix.exchangeabilities[pair] = pair % 7;
  for (int state = 0; state < 20; ++state) matrix.frequencies[state] = (state + 1) / 210.0;
  protein.matrix = matrix;
  expect_match("aa-matrix", protein, {},
               slow_log_likelihood(
                   protein, [](int i, int j) { return (i * (i - 1) / 2 + j) % 7; }, matrix.frequencies, classes));
}

Point inner_point(const Objective& objective) {
  Point point = objective.point_at({});
  const std::vector<Interval> bounds = objective.bounds();
  for (std::size_t place = 0; place < point.size(); ++place)
    point[place] =
        std::clamp(point[place] + 0.1 * std::sin(place), bounds[place].lower + 0.2, bounds[place].upper - 0.2);
  return point;
}

void expect_exact_slopes(const std::string& model, const Dataset& data, const Settings& settings,
                         std::size_t every = 1) {
  SCOPED_TRACE(model);
  const auto objective = objective_of(model, data, settings);
  const Point point = inner_point(*objective);
  std::vector<double> gradient(point.size());
  objective->log_likelihood(point, gradient);
  for (std::size_t place = 0; place < point.size(); place += every) {
    Point above = point;
    Point below = point;
    above[place] += 1e-5;
    below[place] -= 1e-5;
    const double slope = (objective->log_likelihood(above, {}) - objective->log_likelihood(below, {})) / 2e-5;
    EXPECT_NEAR(gradient[place], slope, 1e-5 * (1 + std::abs(slope))) << "coordinate " << place;
  }
}

TEST(TreeObjective, GradientsMatchFiniteDifferences) {
  const Settings estimated = with(kMixed, {{"state-frequencies", "estimated"s}});
  const Dataset dna = untidy("gtr", 90, 3);
  const Dataset protein = untidy("lg", 120);
  on_every_target([&] {
    expect_exact_slopes("gtr", dna, estimated);
    expect_exact_slopes("lg", protein, estimated, 3);
  });
  expect_exact_slopes("jc69", dna, {{"separate", "none"s}});  // Repeated eigenvalues.
  expect_exact_slopes("f84", dna, with(estimated, {{"separate", "rates,frequencies"s}}));
  expect_exact_slopes("t92", dna, with(estimated, {{"separate", "all,lengths"s}}));
  expect_exact_slopes("aa-gtr", protein, {}, 11);
  expect_exact_slopes("m1a", drawn("m1a", blank("m1a", seven_tips(), 300, 2)),
                      {{"separate", "all"s}, {"clock", "local"s}}, 2);

  Dataset dated = dna;
  expect_exact_slopes("k80", dated, {{"clock", "global"s}});
  dated.calibrations = {{5, 19, 21}, {9, 7, 9}};
  expect_exact_slopes("tn93", dated, {{"clock", "local"s}, {"separate", "all"s}});
  dated.calibrations = {{0, 19, 21}, {6, 7, 9}};
  expect_exact_slopes("k80", dated, {{"clock", "global"s}});
}

void expect_exact_hessian(const std::string& model, const Dataset& data, const Settings& settings, int rows_in_it) {
  SCOPED_TRACE(model);
  const auto objective = objective_of(model, data, settings);
  const Point point = inner_point(*objective);
  const std::vector<bool> is_in = objective->in_partial_hessian(point);
  EXPECT_EQ(std::ranges::count(is_in, true), rows_in_it);
  const std::vector<Point> rows = objective->partial_hessian(point);
  const auto gradient_at = [&](std::size_t place, double step) {
    Point moved = point;
    moved[place] += step;
    Point gradient(point.size());
    objective->log_likelihood(moved, gradient);
    return gradient;
  };
  for (std::size_t row = 0; row < point.size(); ++row) {
    if (!is_in[row]) continue;
    const Point above = gradient_at(row, 1e-4);
    const Point below = gradient_at(row, -1e-4);
    for (std::size_t column = 0; column < point.size(); ++column) {
      if (!is_in[column]) continue;
      const double curvature = (above[column] - below[column]) / 2e-4;
      EXPECT_NEAR(rows[row].at(column), curvature, 1e-4 * (1 + std::abs(curvature))) << row << ", " << column;
    }
  }
}

TEST(TreeObjective, PartialHessiansMatchFiniteDifferences) {
  const Dataset codons = drawn("m1a", blank("m1a", seven_tips(), 30, 2));
  expect_exact_hessian("free-ratio", codons, {{"separate", "rates"s}, {"synonymous-classes", 2L}}, 10 + 10);
  expect_exact_hessian("branch", codons, {{"separate", "all,lengths"s}}, 2 * (2 + 10));
  expect_exact_hessian("branch-site-a", codons, {{"clock", "local"s}}, 1 + 5);

  Dataset protein = untidy("lg", 60, 3);
  protein.calibrations = {{5, 19, 21}, {9, 7, 9}};
  on_every_target([&] { expect_exact_hessian("lg", protein, with(kMixed, {{"clock", "global"s}}), 1 + 3); });
  // Its patterns fill more than one block.
  expect_exact_hessian("m0", drawn("m0", blank("m0", seven_tips(), 2000)), {{"clock", "global"s}}, 5);
}

TEST(SequenceLikelihood, KeepsItsRangeOnALargeTree) {
  constexpr int kTips = 1500;
  std::vector<int> parents;
  for (int tip = 0; tip + 1 < kTips; ++tip) parents.insert(parents.end(), 2, 2 * tip);
  const Tree ladder = tree_from_parents(parents, std::vector(parents.size(), 40.0));
  const Dataset data = drawn("jc69", blank("jc69", ladder, 3));
  // Such branches leave the tips independent.
  EXPECT_NEAR(model_named("jc69").log_likelihood(analysis_of("jc69", data)), -3 * kTips * std::log(4), 1e-6);
  expect_exact_slopes("k80", data, {{"gamma", 2L}}, 400);
}

TEST(SequenceObjective, EveryNullIsASpecialCaseOfItsAlternative) {
  int pairs = 0;
  for (const SubstitutionModel& model : substitution_models()) {
    const Dataset data = untidy(model.name, 40, 2);
    const Settings settings{{"separate", "all"s}, {"gamma", 2L}};
    const auto alternative = objective_of(
        model.name, data, model.frequencies.empty() ? with(settings, {{"state-frequencies", "estimated"s}}) : settings);
    for (const Nesting& nesting : alternative->nestings()) {
      const auto null = objective_of(nesting.null, data, settings);
      Estimates estimates = null->estimates_at(null->point_at({}));
      const double expected = null->log_likelihood(null->point_at(estimates), {});
      nesting.embed(estimates.values);
      // Some published exchangeabilities are 0, which is just outside the bounds.
      EXPECT_NEAR(alternative->log_likelihood(alternative->point_at(estimates), {}), expected, 0.02)
          << nesting.null << " in " << model.name;
      ++pairs;
    }
  }
  EXPECT_EQ(pairs, 32);
}

Fit fit_with(const std::string& model, const Dataset& data, const Settings& settings) {
  const auto objective = objective_of(model, data, settings);
  return describe_fit(model, *objective, maximise(*objective, {}));
}

void expect_recovered(const Fit& fit, const NamedValues& truth) {
  EXPECT_TRUE(fit.converged);
  for (const auto& [name, value] : truth) {
    const auto place =
        static_cast<std::size_t>(std::ranges::find(fit.quantities, name, &NamedValue::name) - fit.quantities.begin());
    ASSERT_LT(place, fit.quantities.size()) << name;
    EXPECT_NEAR(fit.quantities[place].value, value, 4 * fit.standard_errors[place]) << name;
    EXPECT_LT(fit.standard_errors[place], 0.2 * value) << name;
  }
}

TEST(SequenceFit, RecoversTheValuesOfPartitions) {
  const Settings settings{{"separate", "rates,exchangeabilities"s}, {"invariant", true}};
  const Dataset data = drawn("hky85", blank("hky85", seven_tips(), 6000, 2), settings,
                             {{"kappa", {2, 8}},
                              {"partition_rate", {1, 3}},
                              {"p_invariant", {0.3}},
                              {"nucleotide_frequencies", {1, 2, 3, 4}}});
  const Fit fit = fit_with("hky85", data, with(settings, {{"state-frequencies", "estimated"s}}));
  expect_recovered(fit, {{"kappa[part0]", 2},
                         {"kappa[part1]", 8},
                         {"partition_rate[part0]", 0.5},
                         {"p_invariant", 0.3},
                         {"frequency_A", 0.1},
                         {"tree_length", 2.27}});
  // At the maximum, the sites' posterior probabilities have the fitted share as their mean.
  const std::vector<double>& invariant = fit.sites.at(1).values;
  EXPECT_NEAR(std::accumulate(invariant.begin(), invariant.end(), 0.0) / 6000, fit.estimates.values.at("p_invariant"),
              1e-3);
  with_threads(3, [&] {
    EXPECT_EQ(fit_with("hky85", data, with(settings, {{"state-frequencies", "estimated"s}})).estimates.values,
              fit.estimates.values);
  });
}

TEST(SequenceFit, RecoversAgesAndRatesUnderALocalClock) {
  // Ages of 30, 20 and 10 at a rate of 0.01, which is doubled on the branch to the first tip.
  Tree tree = tree_from_parents({0, 1, 2, 2, 1, 0}, {0.1, 0.1, 0.2, 0.1, 0.2, 0.3});
  tree.nodes[3].mark = 1;
  Dataset data = drawn("poisson", blank("poisson", tree, 3000));
  data.calibrations = {{1, 19, 21}};
  const Fit fit = fit_with("poisson", data, {{"clock", "local"s}});
  expect_recovered(fit, {{"age_root", 30}, {"age_n2", 10}, {"clock_rate", 0.01}, {"clock_rate_1", 2}});
  EXPECT_EQ(fit.parameters(), 4);

  std::swap(data.tree.nodes[3].mark, data.tree.nodes[6].mark);
  EXPECT_THROW((void)objective_of("poisson", data, {{"clock", "local"s}}), InputError);
}

/// Counts the evaluations of another objective.
class Counted final : public Objective {
 public:
  explicit Counted(Objective& whole) : whole_(whole) {}
  double log_likelihood(const Point& point, std::span<double> gradient) override {
    ++evaluations;
    return whole_.log_likelihood(point, gradient);
  }
  [[nodiscard]] std::vector<Interval> bounds() const override { return whole_.bounds(); }
  [[nodiscard]] Information information(const Point& point) const override { return whole_.information(point); }
  [[nodiscard]] Point point_at(const Estimates& estimates) const override { return whole_.point_at(estimates); }
  [[nodiscard]] Estimates estimates_at(const Point& point) const override { return whole_.estimates_at(point); }
  [[nodiscard]] std::unique_ptr<Objective> pilot() const override { return nullptr; }
  [[nodiscard]] std::vector<NamedValues> starts(const NamedValues& pilot) const override {
    return whole_.starts(pilot);
  }
  [[nodiscard]] std::vector<Nesting> nestings() const override { return {}; }
  [[nodiscard]] int counted_parameters() const override { return 0; }
  [[nodiscard]] std::vector<NamedValue> quantities(const Point& /*point*/) const override { return {}; }
  [[nodiscard]] std::vector<SiteColumn> site_columns(const Point& /*point*/) const override { return {}; }

  int evaluations = 0;

 private:
  Objective& whole_;
};

/// A ladder under a clock, on which many branches have no change.
Tree clock_ladder(int tips) {
  std::vector<int> parents;
  std::vector<double> lengths;
  for (int tip = 0; tip + 1 < tips; ++tip) {
    parents.insert(parents.end(), 2, 2 * tip);
    lengths.insert(lengths.end(), {0.003 * (tips - 1 - tip), 0.003});
  }
  return tree_from_parents(parents, lengths);
}

TEST(SequenceFit, TakesFewStepsOnALargeTree) {
  const Dataset data = drawn("k80", blank("k80", clock_ladder(200), 300), {}, {{"kappa", {4}}});
  for (const char* clock : {"none", "global"}) {
    const auto objective = objective_of("k80", data, {{"clock", std::string(clock)}});
    Counted counted(*objective);
    const Estimates maximum = maximise(counted, {});
    EXPECT_TRUE(sketch_fit("k80", *objective, maximum).converged) << clock;
    EXPECT_LT(counted.evaluations, 100) << clock;
  }
}

TEST(SequenceFit, ErrorsOfAgesMatchTheProfileLikelihood) {
  Dataset data = drawn("k80", blank("k80", clock_ladder(6), 100'000), {}, {{"kappa", {4}}});
  data.calibrations = {{0, 9, 11}};
  const Fit fit = fit_with("k80", data, {{"clock", "global"s}});
  const auto age = std::ranges::find(fit.quantities, "age_" + data.tree.nodes[4].name, &NamedValue::name);
  const double error = fit.standard_errors.at(age - fit.quantities.begin());
  // Half a standard error either way costs an eighth, with all else fitted again.
  double drops = 0;
  for (const double held : {age->value - error / 2, age->value + error / 2}) {
    data.calibrations = {{0, 9, 11}, {4, held - 1, held + 1}};
    drops += fit.log_likelihood - fit_with("k80", data, {{"clock", "global"s}}).log_likelihood;
  }
  EXPECT_NEAR(drops, 0.25, 0.01);
}

TEST(CodonPartitions, ThatShareEverythingChangeNothing) {
  const Dataset split = drawn("m2a", blank("m2a", tree_from_parents({0, 0, 0}, {1, 1, 1}), 30, 2));
  const Dataset whole{split.code, split.alignment, split.tree};
  for (const char* model : {"m2a", "fel"}) {
    const auto one = objective_of(model, whole);
    const auto two = objective_of(model, split, {{"separate", "none"s}});
    const Point point = one->point_at({});
    EXPECT_NEAR(two->log_likelihood(point, {}), one->log_likelihood(point, {}), 1e-9);
    const std::vector<SiteColumn> expected = one->site_columns(point);
    const std::vector<SiteColumn> found = two->site_columns(point);
    ASSERT_EQ(found.size(), expected.size());
    for (std::size_t at = 0; at < found.size() * 30; ++at)
      EXPECT_NEAR(found[at / 30].values.at(at % 30), expected[at / 30].values.at(at % 30), 1e-6) << found[at / 30].name;
  }
}

}  // namespace
}  // namespace codonbayes
