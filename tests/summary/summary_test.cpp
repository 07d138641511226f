#include "codonbayes/summary/summary.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <functional>
#include <set>
#include <sstream>

#include "codonbayes/diagnostics/convergence.hpp"
#include "codonbayes/input/newick.hpp"
#include "codonbayes/numeric/parallel.hpp"
#include "toy_run.hpp"

namespace codonbayes {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
using testing::ThrowsMessage;

Posterior pooled(std::vector<NamedRun> runs) {
  Notices notices;
  return pool(std::move(runs), notices);
}

std::string file_of(const NamedRun& run, const std::string& name) {
  return summarize(pooled({run})).results.files.at(name);
}

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream in(text);
  for (std::string part; std::getline(in, part, separator);) parts.push_back(part);
  return parts;
}

TEST(Summary, ListsEveryElementOfTheDrawsAndTheScalarsOfTheStates) {
  const auto rows = split(file_of(toy_run(1), "parameters.tsv"), '\n');
  // 1 to 101, twice: variance 850 * 202 / 201, and the 2.5% point lies at place 5.025 of 1, 1, 2, 2, 3, 3, 4, ...
  EXPECT_THAT(rows,
              ElementsAre("parameter\tmean\tsd\tq2.5\tq97.5\tess_bulk\tess_tail\tr_hat\tmcse", StartsWith("noise\t"),
                          "fixed\t0.1\t0\t0.1\t0.1\tNA\tNA\tNA\t0",
                          StartsWith("branch_length[d]\t51\t29.227194\t3.025\t98.975\t"),
                          StartsWith("branch_length[a]\t102\t"), StartsWith("branch_length[=b_c]\t153\t"),
                          StartsWith("branch_length[n1]\t204\t"), "lnL\t-15\t5.7735027\t-20\t-10\tNA\tNA\tNA\tNA"));
}

TEST(Summary, PutsEachDiagnosticInItsColumn) {
  const NamedRun toy = toy_run(1);
  const ChainDraws noise{toy.run.chains[0].draws[0], toy.run.chains[1].draws[0]};
  const auto cells = split(split(file_of(toy, "parameters.tsv"), '\n').at(1), '\t');
  EXPECT_NEAR(std::stod(cells.at(5)), diagnose(noise).ess_bulk, 1e-4);
  EXPECT_NEAR(std::stod(cells.at(6)), diagnose(noise).ess_tail, 1e-4);
  EXPECT_NEAR(std::stod(cells.at(7)), diagnose(noise).r_hat, 1e-7);
  EXPECT_NEAR(std::stod(cells.at(8)), mean_standard_error(noise), 1e-9);
}

TEST(Summary, FollowsEachSiteToItsComponent) {
  EXPECT_EQ(file_of(toy_run(1), "profiles.tsv"), "site\tA\tC\n1\t0.6\t0.4\n2\t0.3\t0.7\n3\t0.6\t0.4\n");
  EXPECT_EQ(file_of(toy_run(1), "sites.tsv"),
            "site\tomega0\tomega0_q2.5\tomega0_q97.5\n1\t0.5\t0.2\t0.8\n2\t0.3\t0.2\t0.4\n3\t0.5\t0.2\t0.8\n");
}

TEST(Summary, TakesSiteTablesFromConstantsAndFromPlainVariables) {
  NamedRun toy = toy_run(1);
  Schema& schema = toy.run.schema;
  schema.constant = {
      {.name = "profiles", .description = "", .dimensions = {"site", "amino_acid"}, .table = "profiles"}};
  schema.constant_values = {{0.1, 0.9, 0.2, 0.8, 0.3, 0.7}};
  schema.state = {{.name = "site_omega0", .description = "", .dimensions = {"site"}, .table = "sites", .column = "w"}};
  for (ChainOutput& chain : toy.run.chains) chain.states = {{{1, 2, 3}}, {{3, 4, 5}}};
  EXPECT_EQ(file_of(toy, "profiles.tsv"), "site\tA\tC\n1\t0.1\t0.9\n2\t0.2\t0.8\n3\t0.3\t0.7\n");
  EXPECT_EQ(file_of(toy, "sites.tsv"), "site\tw\tw_q2.5\tw_q97.5\n1\t2\t1\t3\n2\t3\t2\t4\n3\t4\t3\t5\n");
}

TEST(Summary, RefusesAnAllocationToAMissingComponent) {
  NamedRun toy = toy_run(1);
  toy.run.chains[1].states[0][1][2] = 1;
  EXPECT_THAT([&] { file_of(toy, "sites.tsv"); }, ThrowsMessage<std::runtime_error>(HasSubstr("site 3")));
}

TEST(Summary, MatchesBranchesToNodesByName) {
  const NamedRun toy = toy_run(1, /*draws=*/1);
  EXPECT_EQ(file_of(toy, "branches.tsv"),
            "node\ttaxon1\ttaxon2\tbranch_length\tbranch_length_q2.5\tbranch_length_q97.5\n"
            "n1\ta\t\"'=b_c\"\t4\t4\t4\n"
            "a\ta\ta\t2\t2\t2\n"
            "\"'=b_c\"\t\"'=b_c\"\t\"'=b_c\"\t3\t3\t3\n"
            "d\td\td\t1\t1\t1\n");
  EXPECT_THAT(file_of(toy_run(1), "tree.nexus"),
              AllOf(StartsWith("#NEXUS\n"), HasSubstr("ntax=3;"), HasSubstr("[&R] ((a[&branch_length=102,"),
                    HasSubstr(",'=b_c'[&branch_length=153,"),
                    HasSubstr(",d[&branch_length=51,branch_length_interval={3.025,98.975}]:51)root;\n")));
}

TEST(Summary, TraceCountsStatesEvenlyThroughTheChains) {
  for (const auto& [draws, step] : {std::pair(101, 1), std::pair(25'000, 3)}) {
    const auto rows = split(file_of(toy_run(1, draws), "trace.log"), '\n');
    const int per_chain = (draws + step - 1) / step;
    ASSERT_EQ(rows.size(), 1 + 2 * per_chain);
    EXPECT_EQ(rows[0],
              "state\tnoise\tfixed\tbranch_length[d]\tbranch_length[a]\tbranch_length[=b_c]\tbranch_length[n1]\tchain");
    for (int row = 0; row < 2 * per_chain; ++row) {
      const auto cells = split(rows[row + 1], '\t');
      ASSERT_EQ(std::stoi(cells.at(0)), row * step);
      ASSERT_EQ(std::stoi(cells.at(4)), 2 * (row % per_chain * step + 1));
      ASSERT_EQ(std::stoi(cells.at(7)), row / per_chain + 1);
    }
  }
}

/// Adds a variable whose element e is `value(e, d)` in draw d of each chain.
void add_variable(Run& run, const Variable& variable, const std::function<double(int, int)>& value) {
  run.schema.draw.push_back(variable);
  for (ChainOutput& chain : run.chains) {
    std::vector<double>& values = chain.draws.emplace_back();
    for (int draw = 0; draw < static_cast<int>(run.draws); ++draw) {
      for (int element = 0; element < static_cast<int>(run.schema.size_of(variable)); ++element) {
        values.push_back(value(element, draw));
      }
    }
  }
}

/// Ages are 10 and 4, each give or take 1. Trait t of node n is 2n + t. The correlation of processes i and j is
/// (i + j) / 10, and the partial one is -1 in the first of the four draws and 1 in the others.
NamedRun dated_run(const std::string& first_trait, const std::string& second_trait) {
  NamedRun toy = toy_run(1, /*draws=*/4);
  const std::vector<std::string> processes{"log_ne", first_trait, second_trait};
  auto& dimensions = toy.run.schema.dimensions;
  dimensions.insert(dimensions.end(), {{"node", {"root", "n1", "a", "=b_c", "d"}},
                                       {"trait", {first_trait, second_trait}},
                                       {"process", processes},
                                       {"process_2", processes}});
  const auto add = [&](const char* name, const std::vector<std::string>& over, const char* table, auto value) {
    add_variable(toy.run, {.name = name, .description = "", .dimensions = over, .table = table}, value);
  };
  add("traits", {"node", "trait"}, "nodes", [](int element, int) { return element; });
  add("age", {"node"}, "nodes", [](int node, int draw) { return node < 2 ? 9 - 6 * node + 2 * (draw % 2) : 0; });
  add("covariance", {"process", "process_2"}, "", [](int, int) { return 7; });
  add("correlation", {"process", "process_2"}, "correlations", [](int at, int) {
    const int row = at / 3;
    return 0.1 * (row + at % 3);
  });
  add("partial_correlation", {"process", "process_2"}, "correlations", [](int, int draw) { return draw > 0 ? 1 : -1; });
  return toy;
}

TEST(DatedSummary, GivesEachNodeItsQuantitiesAndTraits) {
  EXPECT_THAT(split(file_of(dated_run("mass", "=x"), "nodes.tsv"), '\n'),
              ElementsAre("node\ttaxon1\ttaxon2\tage\tage_q2.5\tage_q97.5\tmass\tmass_q2.5\tmass_q97.5\t"
                          "\"'=x\"\t\"'=x_q2.5\"\t\"'=x_q97.5\"",
                          "root\ta\td\t10\t9\t11\t0\t0\t0\t1\t1\t1", "n1\ta\t\"'=b_c\"\t4\t3\t5\t2\t2\t2\t3\t3\t3",
                          "a\ta\ta\t0\t0\t0\t4\t4\t4\t5\t5\t5", StartsWith("\"'=b_c\""), StartsWith("d\td\td\t0\t")));
}

TEST(DatedSummary, ListsEachPairOfProcessesOnce) {
  EXPECT_EQ(file_of(dated_run("mass", "span"), "correlations.tsv"),
            "first\tsecond\tcorrelation\tq2.5\tq97.5\tp_above_zero\tpartial_correlation\tpartial_correlation_q2.5\t"
            "partial_correlation_q97.5\tpartial_correlation_p_above_zero\n"
            "log_ne\tmass\t0.1\t0.1\t0.1\t1\t0.5\t-1\t1\t0.75\n"
            "log_ne\tspan\t0.2\t0.2\t0.2\t1\t0.5\t-1\t1\t0.75\n"
            "mass\tspan\t0.3\t0.3\t0.3\t1\t0.5\t-1\t1\t0.75\n");
}

TEST(DatedSummary, TheTreeIsDatedByTheMeanAges) {
  const std::string nexus = file_of(dated_run("it's [a=b], \"c\"", "label"), "tree.nexus");
  std::vector<double> lengths;
  for (const Node& node : parse_newick(nexus).nodes) lengths.push_back(node.length.value_or(-1));
  EXPECT_THAT(lengths, ElementsAre(-1, 6, 4, 4, 10));
  EXPECT_THAT(nexus,
              AllOf(HasSubstr(")root[&age=10,age_interval={9,11},it_s__a_b____c_=0,it_s__a_b____c__interval={0,0},"
                              "trait_label=1,trait_label_interval={1,1}];"),
                    HasSubstr(",d[&branch_length=2.5,"), HasSubstr("displayAttribute=\"age_interval\"")));
}

TEST(DatedSummary, NoNameOfATraitRepeatsAColumn) {
  const auto header = [](const NamedRun& run, const char* file) {
    return split(split(file_of(run, file), '\n')[0], '\t');
  };
  for (const auto& [first, second] : {std::pair("age", "trait_age"), {"node", "age_q2.5"}, {"log_ne", "x"}}) {
    for (const char* file : {"nodes.tsv", "trace.log"}) {
      const auto names = header(dated_run(first, second), file);
      EXPECT_EQ(std::set(names.begin(), names.end()).size(), names.size()) << first << ' ' << file;
    }
  }
  EXPECT_THAT(file_of(dated_run("age", "x"), "nodes.tsv"), HasSubstr("\tage_q97.5\ttrait_age\t"));
  EXPECT_THAT(file_of(dated_run("age", "x"), "tree.nexus"), HasSubstr("[&age=10,age_interval={9,11},trait_age=0,"));
  EXPECT_THAT(file_of(dated_run("log_ne", "x"), "correlations.tsv"), HasSubstr("\nlog_ne\ttrait_log_ne\t"));
}

TEST(Summary, AWideTraceIsThinnedFurther) {
  NamedRun toy = toy_run(1, 1000);
  Dimension& wide = toy.run.schema.dimensions.emplace_back(Dimension{"wide", {}});
  for (int label = 0; label < 1300; ++label) wide.labels.push_back(std::to_string(label));
  add_variable(toy.run, {.name = "x", .description = "", .dimensions = {"wide"}}, [](int, int) { return 1; });
  EXPECT_EQ(std::ranges::count(file_of(toy, "trace.log"), '\n'), 1 + 1000);
}

TEST(Summary, DoesNotDependOnThreads) {
  const Posterior posterior = pooled({toy_run(1)});
  Files threaded;
  with_threads(3, [&] { threaded = summarize(posterior).results.files; });
  EXPECT_EQ(threaded, summarize(posterior).results.files);
}

TEST(Verdict, IndependentDrawsConvergeWhateverConstantsAndUnmonitoredDrawsDo) {
  const Verdict verdict = summarize(pooled({toy_run(1, 2000)})).verdict;
  EXPECT_TRUE(verdict.converged);
  EXPECT_THAT(verdict.text, StartsWith("Converged: in 4000 draws of 2 chains"));
}

TEST(Verdict, NamesWhatFallsShort) {
  NamedRun toy = toy_run(1, 2000);
  std::ranges::fill(toy.run.chains[1].draws[1], 0.2);
  const Verdict verdict = summarize(pooled({toy})).verdict;
  EXPECT_FALSE(verdict.converged);
  EXPECT_THAT(verdict.text, AllOf(StartsWith("Not converged"), HasSubstr("fixed: R-hat"), Not(HasSubstr("noise"))));
}

TEST(Verdict, HoldsARunToItsOwnTarget) {
  NamedRun toy = toy_run(1, 2000);
  toy.run.target_ess = 10'000;
  EXPECT_THAT(summarize(pooled({toy})).verdict.text, AllOf(StartsWith("Not converged"), HasSubstr("(target 10000)")));
}

TEST(Verdict, AFewDrawsNeverConverge) { EXPECT_FALSE(summarize(pooled({toy_run(1, 3)})).verdict.converged); }

TEST(Pool, UsesAllDrawsOfRunsOfDifferentLengths) {
  Notices notices;
  const Summary summary = summarize(pool({toy_run(1, 99), toy_run(2, 199)}, notices));
  // (99 * 50 + 199 * 100) / 298
  EXPECT_THAT(summary.results.files.at("parameters.tsv"), HasSubstr("\nbranch_length[d]\t83.389262\t"));
  EXPECT_THAT(notices, ElementsAre(HasSubstr("last 99")));
  EXPECT_EQ(summary.results.fingerprint, summarize(pooled({toy_run(3)})).results.fingerprint);
}

TEST(Pool, RefusesRunsThatDoNotBelongTogether) {
  const auto refused = [](const NamedRun& second, const std::string& cause) {
    EXPECT_THAT([&] { pooled({toy_run(1), second}); }, ThrowsMessage<InputError>(HasSubstr(cause)));
  };
  refused(toy_run(1), "same seed (1)");
  refused(toy_run(2, 0), "warm-up");
  NamedRun other = toy_run(2);
  other.run.schema.state.pop_back();
  refused(other, "other quantities");
  other.run.analysis["alignment"] = ">a\nAAC\n";
  refused(other, "differ in: alignment");
  EXPECT_NE(summarize(pooled({other})).results.fingerprint, summarize(pooled({toy_run(2)})).results.fingerprint);
}

}  // namespace
}  // namespace codonbayes
