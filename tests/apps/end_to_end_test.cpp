#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>
#include <map>
#include <sstream>

#include "in_shell.hpp"

namespace codonbayes {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

const std::string kMutation = " --set nucleotide_frequencies=.1,.2,.3,.4 --set exchangeabilities=.1,.3,.1,.1,.3,.1";

/// With a tree, and a gene simulated on it.
class Commands : public InShell {
 protected:
  void SetUp() override {
    put_bytes(folder_ / "tree.nwk", "((a:0.1,b:0.2):0.05,('c (1)':0.1,d:0.15):0.1);\n");
    succeed("codonbayes simulate tree.nwk -o sim --sites 12 --seed 1" + kMutation);
  }

  void run(const std::string& options) const {
    succeed("codonbayes run sim/alignment.fasta tree.nwk --chains 2 --warmup 10 " + options);
  }

  /// A table's numbers, by the first cell of their row.
  [[nodiscard]] std::map<std::string, std::vector<double>> table(const std::string& name) const {
    std::map<std::string, std::vector<double>> rows;
    std::istringstream lines(bytes_of(folder_ / name));
    std::string line;
    for (std::getline(lines, line); std::getline(lines, line);) {
      std::istringstream cells(line.substr(line.find('\t')));
      for (double value = 0; cells >> value;) rows[line.substr(0, line.find('\t'))].push_back(value);
    }
    return rows;
  }
};

TEST_F(Commands, PrintHelpAndVersion) {
  EXPECT_THAT(succeed("codonbayes --help").out, HasSubstr("simulate"));
  EXPECT_THAT(succeed("codonbayes run --help").out, AllOf(HasSubstr("--target-ess"), HasSubstr("--max-components")));
  EXPECT_THAT(succeed("codonbayes fit --help").out,
              AllOf(HasSubstr("m2a: "), HasSubstr("--foreground"), testing::Not(HasSubstr("mutsel-ne")),
                    testing::Not(HasSubstr("--prior"))));
  EXPECT_EQ(succeed("codonbayes check --version").out, "codonbayes " CODONBAYES_VERSION "\n");
  EXPECT_EQ(succeed("codonbayes-summarize --version").out, "codonbayes-summarize " CODONBAYES_VERSION "\n");
}

TEST_F(Commands, SimulatedValuesReadBackToTheSameLikelihood) {
  const auto truth = table("sim/parameters.tsv");
  EXPECT_DOUBLE_EQ(truth.at("nucleotide_frequencies[G]").at(0), 0.3);
  EXPECT_NEAR(truth.at("tree_length").at(0), 0.7, 1e-12);
  const Outcome outcome =
      succeed("codonbayes likelihood sim/alignment.fasta sim/tree.nwk --profiles sim/profiles.tsv" + kMutation);
  EXPECT_THAT(outcome.out, testing::MatchesRegex("-[0-9]+\\.[0-9]{10}\n"));
  EXPECT_NEAR(std::stod(outcome.out), truth.at("lnL").at(0), 1e-4);
}

TEST_F(Commands, SimulateRecordsADrawnSeedThatRepeatsIt) {
  succeed("codonbayes simulate tree.nwk -o first --sites 12");
  succeed(
      "codonbayes simulate tree.nwk -o second --sites 12 --threads 3 --seed $(awk '$1 == \"seed\" { print $2 }' "
      "first/about.tsv)");
  succeed("diff -r first second");
}

TEST_F(Commands, SimulateReplacesOtherResultsOnlyIfForced) {
  const std::string before = bytes_of(folder_ / "sim/alignment.fasta");
  succeed("codonbayes simulate tree.nwk -o sim --sites 12 --seed 1" + kMutation);
  refuse("codonbayes simulate tree.nwk -o sim --sites 12 --seed 2", "--force");
  refuse("codonbayes simulate tree.nwk -o . --sites 12", "tree.nwk");
  succeed("codonbayes simulate tree.nwk -o sim --sites 12 --seed 2 --force");
  EXPECT_NE(bytes_of(folder_ / "sim/alignment.fasta"), before);
}

TEST_F(Commands, CheckSaysWhatItRead) {
  EXPECT_THAT(succeed("codonbayes check sim/alignment.fasta tree.nwk --config bayescode").out,
              AllOf(HasSubstr("12"), HasSubstr("MiB")));
}

TEST_F(Commands, BadInputExitsWithTwoAndWritesNothing) {
  put_bytes(folder_ / "stop.fasta", ">a\nTGAAAA\n>b\nAAAAAA\n>d\nAAAAAA\n");
  refuse("codonbayes run stop.fasta tree.nwk -o r.h5", "TGA");
  refuse("codonbayes run nosuch.fasta tree.nwk -o r.h5", "nosuch.fasta");
  refuse("codonbayes run sim/alignment.fasta tree.nwk -o r.h5 --set nosuch=1", "nosuch");
  refuse("codonbayes check sim/alignment.fasta tree.nwk --set nosuch=1", "nosuch");
  refuse("codonbayes check sim/alignment.fasta tree.nwk --genetic-code 7", "7");
  refuse("codonbayes likelihood sim/alignment.fasta tree.nwk --profiles sim/profiles.tsv", "exchangeabilities");
  refuse("codonbayes simulate tree.nwk -o new", "--sites");
  refuse("codonbayes-summarize tree.nwk -o new", "tree.nwk");
  succeed("codonbayes check stop.fasta tree.nwk --mask-stops");
}

TEST_F(Commands, AResultThatCannotBePrintedExitsWithOne) {
  EXPECT_EQ(shell("codonbayes check sim/alignment.fasta tree.nwk >/dev/full").status, 1);
}

TEST_F(Commands, SitesAreListedAndCompared) {
  run("-o mutsel.h5 --draws 20 --seed 1");
  run("-o omega.h5 --draws 30 --seed 1 --model site-omega");
  EXPECT_THAT(succeed("codonbayes-summarize omega.h5 -o list --fdr 1 --reference 'c (1)'").err,
              AllOf(HasSubstr("positive_sites.tsv lists 12 of 12 sites"), HasSubstr("Site probabilities: worst")));
  EXPECT_THAT(bytes_of(folder_ / "list/positive_sites.tsv"), StartsWith("site\treference_position\t"));
  refuse("codonbayes-summarize omega.h5 -o new --reference e", "no sequence named 'e'");
  refuse("codonbayes-summarize omega.h5 -o new --fdr 5", "fdr");
  refuse("codonbayes-summarize omega.h5 --versus mutsel.h5 -o new", "omega0");
  refuse("codonbayes-summarize mutsel.h5 --versus omega.h5 -o list", "--force");

  EXPECT_THAT(succeed("codonbayes-summarize mutsel.h5 --versus omega.h5 -o both --quiet").err,
              StartsWith("mutsel.h5: Not converged"));
  EXPECT_EQ(table("both/parameters.tsv").at("omega"), table("list/parameters.tsv").at("omega"));
  EXPECT_EQ(table("both/sites.tsv").at("12").size(), 10);
}

TEST_F(Commands, ARunIsSummarized) {
  run("-o r.h5 --draws 20 --seed 1");
  EXPECT_THAT(succeed("codonbayes-summarize r.h5 -o out --quiet").err,
              StartsWith("Not converged: in 40 draws of 2 chains"));
  EXPECT_EQ(succeed("LC_ALL=C ls out").out,
            "about.tsv\nbranches.tsv\ncheck_replicates.tsv\nchecks.tsv\ndfe.tsv\ndfe_shares.tsv\nparameters.tsv\n"
            "profiles.tsv\nreport.html\nselection.tsv\nsite_checks.tsv\nsites.tsv\ntaxon_checks.tsv\ntrace.log\ntree."
            "nexus\n");

  const auto parameters = table("out/parameters.tsv");
  double length = 0;
  for (const auto& [name, cells] : parameters) length += name.starts_with("branch_length[") ? cells.at(0) : 0;
  EXPECT_NEAR(length / parameters.at("tree_length").at(0), 1, 1e-6);
  EXPECT_LT(parameters.at("lnL").at(0), 0);
  EXPECT_EQ(table("out/sites.tsv").size(), 12);
  EXPECT_EQ(table("out/trace.log").size(), 40);
  succeed("codonbayes check sim/alignment.fasta tree.nwk --profiles out/profiles.tsv");
}

TEST_F(Commands, MeasuredProfilesComeBackAsGiven) {
  run("-o r.h5 --draws 10 --seed 1 --profiles sim/profiles.tsv" + kMutation);
  succeed("codonbayes-summarize r.h5 -o out");
  for (const auto& [name, columns] : {std::pair("profiles.tsv", 20), std::pair("sites.tsv", 1)}) {
    const auto truth = table(fmt::format("sim/{}", name));
    const auto found = table(fmt::format("out/{}", name));
    ASSERT_EQ(truth.size(), 12);
    for (const auto& [site, values] : truth) {
      for (int column = 0; column < columns; ++column) EXPECT_NEAR(found.at(site).at(column), values.at(column), 1e-5);
    }
  }
}

TEST_F(Commands, OnlyRunsOfOneAnalysisArePooledOrShareAFolder) {
  run("-o one.h5 --draws 10 --seed 1");
  run("-o two.h5 --draws 15 --seed 2");
  run("-o other.h5 --draws 10 --seed 3 --config bayescode");
  succeed("codonbayes-summarize one.h5 -o out");
  succeed("codonbayes-summarize one.h5 two.h5 -o out");
  EXPECT_THAT(bytes_of(folder_ / "out/about.tsv"), HasSubstr("seed\t1\nseed\t2\nchains\t4\ndraws\t50\n"));
  refuse("codonbayes-summarize one.h5 one.h5 -o new", "same seed");
  refuse("codonbayes-summarize one.h5 other.h5 -o new", "settings");
  refuse("codonbayes-summarize one.h5 -o new --genetic-code 2", "genetic code 1");
  refuse("codonbayes-summarize other.h5 -o out", "different analysis");
  refuse("codonbayes-summarize one.h5 -o sim", "different analysis");
  succeed("codonbayes-summarize other.h5 -o out --force");
}

TEST_F(Commands, AStoppedRunResumesToTheSameSummary) {
  run("-o whole.h5 --draws 20 --seed 1");
  const std::string start = "codonbayes run sim/alignment.fasta tree.nwk --chains 2 --warmup 10 --draws 20 --seed 1";
  EXPECT_EQ(shell(start + " -o parts.h5 --time-limit 0s").status, 75);
  succeed("codonbayes resume parts.h5 --threads 1");
  succeed("codonbayes-summarize whole.h5 -o whole && mv parts.h5 whole.h5");  // The report bears the run's name.
  succeed("codonbayes-summarize whole.h5 -o parts && diff -r whole parts");
}

}  // namespace
}  // namespace codonbayes
