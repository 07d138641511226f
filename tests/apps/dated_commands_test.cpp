#include <gmock/gmock.h>

#include <cmath>
#include <map>
#include <sstream>

#include "codonbayes/input/newick.hpp"
#include "in_shell.hpp"
#include "read_rows.hpp"

namespace codonbayes {
namespace {

using testing::AllOf;
using testing::HasSubstr;

const std::string kShortRun = " -o r.h5 --chains 2 --warmup 10 --draws 12 --seed 1";

/// With an unrooted tree, two traits of which one has a gap, and bounds on the root and on one inner node.
class DatedCommands : public InShell {
 protected:
  void SetUp() override {
    put_bytes(folder_ / "tree.nwk", "(out,(a,b)ab,(c,d)cd)in;\n");
    put_bytes(folder_ / "traits.csv", "Taxon,body mass,age\nout,1,5\na,2,4\nb,NA,6\nc,4,3\nd,3,9\n");
    put_bytes(folder_ / "ages.csv",
              "Taxon1,Taxon2,LowerBound,UpperBound,LowerTail,UpperTail\nout,a,50,60,0,0\na,b,10,12,0,0\n");
  }

  /// Simulates, runs on what was written, and summarizes. Returns the run's messages.
  std::string analyse(const std::string& options) const {
    const std::string common = " --outgroup out --calibrations ages.csv " + options;
    succeed("codonbayes simulate tree.nwk -o sim --sites 15 --seed 1 --traits traits.csv" + common);
    const Outcome run =
        succeed("codonbayes run sim/alignment.fasta tree.nwk --traits sim/traits.tsv" + kShortRun + common);
    succeed("codonbayes-summarize r.h5 -o out");
    return run.err;
  }

  [[nodiscard]] std::vector<Row> rows(const std::string& name) const { return read_rows(folder_ / name); }

  /// One column's numbers, by the column `key`.
  [[nodiscard]] std::map<std::string, double> numbers(const std::string& name, const std::string& column,
                                                      const std::string& key = "node") const {
    std::map<std::string, double> values;
    for (const Row& row : rows(name)) values[row.at(key)] = std::stod(row.at(column));
    return values;
  }

  /// The ages obey the hard bounds, and the tree's lengths are their differences.
  void expect_dated(const std::string& table, const std::string& tree_file) const {
    const auto age = numbers(table, "age");
    EXPECT_NEAR(age.at("Root"), 55, 5);
    EXPECT_NEAR(age.at("ab"), 11, 1);
    const Tree tree = parse_newick(bytes_of(folder_ / tree_file));
    ASSERT_EQ(tree.size(), 9);
    for (const Node& node : std::span(tree.nodes).subspan(1)) {
      EXPECT_NEAR(node.length.value_or(0), age.at(tree.nodes[node.parent].name) - age.at(node.name), 1e-5);
    }
  }
};

TEST_F(DatedCommands, NeIsSimulatedSampledAndSummarized) {
  analyse("--model mutsel-ne");
  expect_dated("sim/nodes.tsv", "sim/tree.nwk");
  expect_dated("out/nodes.tsv", "out/tree.nexus");

  const auto given = numbers("sim/traits.tsv", "body mass", "TaxonName");
  EXPECT_TRUE(std::isnan(given.at("b")));
  EXPECT_EQ(numbers("sim/nodes.tsv", "body mass").at("a"), given.at("a"));
  const auto lower = numbers("out/nodes.tsv", "body mass_q2.5");
  const auto upper = numbers("out/nodes.tsv", "body mass_q97.5");
  EXPECT_NEAR(lower.at("a"), given.at("a"), 1e-6);
  EXPECT_EQ(lower.at("a"), upper.at("a"));
  EXPECT_LT(lower.at("b"), upper.at("b"));
  EXPECT_NEAR(numbers("out/nodes.tsv", "trait_age").at("d"), numbers("sim/traits.tsv", "age", "TaxonName").at("d"),
              1e-6);

  const auto centred = numbers("out/nodes.tsv", "log_ne_centred");
  EXPECT_NEAR(centred.at("out") + centred.at("a") + centred.at("b") + centred.at("c") + centred.at("d"), 0, 1e-6);
  for (const std::string folder : {"sim", "out"}) {
    EXPECT_EQ(numbers(folder + "/branches.tsv", "branch_omega0").size(), 8);
    const auto pairs = rows(folder + "/correlations.tsv");
    ASSERT_EQ(pairs.size(), 6);
    EXPECT_EQ(pairs[1].at("first") + '/' + pairs[1].at("second"), "log_ne/body mass");
    EXPECT_EQ(std::stod(pairs[1].at("partial_correlation")),
              numbers(folder + "/parameters.tsv", folder == "sim" ? "value" : "mean", "parameter")
                  .at("partial_correlation[log_ne,body mass]"));
  }
}

TEST_F(DatedCommands, AForegroundCladeSharesOneOmega) {
  EXPECT_THAT(analyse("--model node-omega --foreground-clade c,d"),
              HasSubstr("Class 1 is 3 branches, to cd (the ancestor of 'c' and 'd'), c, d."));
  for (const char* table : {"sim/branches.tsv", "out/branches.tsv"}) {
    const auto omega = numbers(table, "branch_omega");
    EXPECT_EQ(omega.at("c"), omega.at("cd"));
    EXPECT_EQ(omega.at("a"), omega.at("out"));
    EXPECT_NE(omega.at("c"), omega.at("a"));
  }
  EXPECT_EQ(rows("out/correlations.tsv").at(0).at("first"), "log_mutation_rate");
  // The run file holds the rooted and marked tree.
  succeed("codonbayes resume r.h5 --draws 14");
}

TEST_F(DatedCommands, BadInputIsRefusedWithItsRemedy) {
  put_bytes(folder_ / "gene.fasta", ">out\nAAA\n>a\nAAA\n>b\nAAG\n>c\nAAA\n>d\nAGA\n");
  put_bytes(folder_ / "clash.csv", "Taxon1,Taxon2,LowerBound,UpperBound\nout,a,5,6\na,b,7,8\n");
  put_bytes(folder_ / "words.csv", "Taxon,mass\na,1\nb,7kg\nc,2\n");
  const std::string run = "codonbayes run gene.fasta tree.nwk" + kShortRun;
  refuse(run + " --outgroup out", "mutsel would ignore outgroup");
  refuse(run + " --foreground a", "mutsel would ignore foreground");
  for (const char* model : {"mutsel-ne", "node-omega"}) {
    const std::string dated = run + " --model " + model;
    refuse(dated, "--outgroup");
    refuse(dated + " --outgroup out,a", "also has b");
    refuse(dated + " --outgroup out --foreground a,out", "is the root");
    refuse(dated + " --outgroup out --calibrations clash.csv",
           "clash.csv:3:1: error: the ancestor of 'a' and 'b' is at least 7 old, but line 2");
    refuse(dated + " --outgroup out --traits words.csv", "'7kg'");
  }
  EXPECT_THAT(succeed("codonbayes check gene.fasta tree.nwk --foreground a").err,
              AllOf(HasSubstr("ignored"), HasSubstr("mutsel")));
}

}  // namespace
}  // namespace codonbayes
