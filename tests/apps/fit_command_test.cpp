#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "in_shell.hpp"
#include "read_rows.hpp"

namespace codonbayes {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class FitCommand : public InShell {
 protected:
  void simulate() const {
    put_bytes(folder_ / "tree.nwk", "((a:0.5,b:0.4):0.2,(c:0.3,d:0.6):0.3);\n");
    succeed(
        "codonbayes simulate tree.nwk -o sim --sites 40 --seed 1 --model m2a --set kappa=2 --set p0=.5 --set p1=.2 "
        "--set omega0=.1 --set omega2=8");
  }

  /// A quantity of the model in `out/fits.tsv`, as it is written.
  [[nodiscard]] std::string fitted(const std::string& model, const std::string& quantity) const {
    for (const Row& row : read_rows(folder_ / "out/fits.tsv")) {
      if (row.at("model") == model && row.at("quantity") == quantity) return row.at("value");
    }
    return "absent";
  }

  void expect_codeml_sites(const std::filesystem::path& reference, const std::string& model) const {
    const std::vector<Row> theirs = read_rows(reference);
    const std::vector<Row> ours = read_rows(folder_ / "out" / model / "sites.tsv");
    ASSERT_EQ(ours.size(), theirs.size());
    for (std::size_t site = 0; site < ours.size(); ++site) {
      EXPECT_NEAR(std::stod(ours[site].at("p_positive")), std::stod(theirs[site].at("beb_p_positive")), 0.02);
      EXPECT_NEAR(std::stod(ours[site].at("p_positive_neb")), std::stod(theirs[site].at("neb_p_positive")), 0.02);
    }
  }
};

const std::string kFit = "codonbayes fit sim/alignment.fasta tree.nwk -o out ";

TEST_F(FitCommand, WritesEstimatesThatGiveItsLikelihood) {
  simulate();
  EXPECT_THAT(succeed(kFit + "--model m2a,m1a").out, AllOf(HasSubstr("m2a against m1a"), HasSubstr("by BEB")));
  const Row test = read_rows(folder_ / "out/tests.tsv").at(0);
  EXPECT_NEAR(std::stod(test.at("statistic")), 2 * (std::stod(fitted("m2a", "lnL")) - std::stod(fitted("m1a", "lnL"))),
              1e-4);
  EXPECT_EQ(test.at("distribution"), "chi2(2)");

  std::string command = "codonbayes likelihood sim/alignment.fasta out/m2a/tree.nwk --model m2a";
  for (const char* name : {"kappa", "p0", "p1", "p2", "omega0", "omega2"})
    command += fmt::format(" --set {}={}", name, fitted("m2a", name));
  EXPECT_NEAR(std::stod(succeed(command).out), std::stod(fitted("m2a", "lnL")), 1e-4);
}

TEST_F(FitCommand, ListsNoSitesWithoutATestAndNumbersThemByAReference) {
  simulate();
  put_bytes(folder_ / "sim/alignment.fasta", ">a\nATGAAACCC\n>b\nATG---CGC\n>c\nATGAAGCCA\n>d\nATAAACCCC\n");
  EXPECT_THAT(succeed(kFit + "--model m2a --reference b").out, AllOf(HasSubstr("add m1a"), Not(HasSubstr("by BEB"))));
  EXPECT_FALSE(std::filesystem::exists(folder_ / "out/m2a/positive_sites.tsv"));
  EXPECT_THAT(succeed(kFit + "--model m2a --reference b --fdr 0.1").err, HasSubstr("--fdr is not used"));
  const std::vector<Row> sites = read_rows(folder_ / "out/m2a/sites.tsv");
  EXPECT_EQ(sites.at(1).at("reference_position"), "");
  EXPECT_EQ(sites.at(2).at("reference_position") + sites.at(2).at("reference_residue"), "2R");
}

TEST_F(FitCommand, ListsSitesAtAFalseDiscoveryRateBesideTheTest) {
  simulate();
  succeed(kFit + "--model m1a,m2a");
  const std::size_t at_default = read_rows(folder_ / "out/m2a/positive_sites.tsv").size();
  const auto again = succeed(kFit + "--model m1a,m2a --fdr 0.3");
  EXPECT_THAT(again.err, HasSubstr("Kept m2a"));
  const std::vector<Row> list = read_rows(folder_ / "out/m2a/positive_sites.tsv");
  ASSERT_GT(list.size(), at_default);
  EXPECT_THAT(again.out, HasSubstr(fmt::format("0.3, m2a/positive_sites.tsv lists {} of 40 sites", list.size())));

  std::vector<Row> sites = read_rows(folder_ / "out/m2a/sites.tsv");
  const auto doubt = [](const Row& row) { return 1 - std::stod(row.at("p_positive")); };
  std::ranges::stable_sort(sites, {}, doubt);
  double expected_false = 0;
  for (std::size_t rank = 0; rank < list.size(); ++rank) {
    expected_false += doubt(sites[rank]);
    EXPECT_THAT(list[rank], testing::IsSupersetOf(sites[rank]));
    EXPECT_NEAR(std::stod(list[rank].at("fdr")), expected_false / static_cast<double>(rank + 1), 1e-6);
    EXPECT_EQ(list[rank].at("test_p"), read_rows(folder_ / "out/tests.tsv").at(0).at("p"));
  }
  EXPECT_LE(std::stod(list.back().at("fdr")), 0.3);
  EXPECT_GT(expected_false + doubt(sites.at(list.size())), 0.3 * static_cast<double>(list.size() + 1));
}

TEST_F(FitCommand, FelListsOnlySitesWithBetaAboveAlpha) {
  simulate();
  succeed(kFit + "--model fel --fdr 1");
  std::vector<Row> sites = read_rows(folder_ / "out/fel/sites.tsv");
  std::erase_if(sites, [](const Row& row) { return std::stod(row.at("beta")) <= std::stod(row.at("alpha")); });
  std::ranges::stable_sort(sites, {}, [](const Row& row) { return std::stod(row.at("p")); });
  const std::vector<Row> list = read_rows(folder_ / "out/fel/positive_sites.tsv");
  ASSERT_EQ(list.size(), sites.size());
  ASSERT_FALSE(list.empty());
  for (std::size_t rank = 0; rank < list.size(); ++rank) {
    EXPECT_THAT(list[rank], testing::IsSupersetOf(sites[rank]));
    EXPECT_NEAR(std::stod(list[rank].at("fdr")), std::stod(sites[rank].at("q_positive")), 1e-6);
  }
  succeed(kFit + "--model fel --fdr 0.001");
  EXPECT_THAT(read_rows(folder_ / "out/fel/positive_sites.tsv"), testing::IsEmpty());
}

TEST_F(FitCommand, KeepsFinishedModelsWhenALaterOneCannotBeWritten) {
  simulate();
  succeed("mkdir -p out/m1a/sites.tsv");
  EXPECT_THAT(shell(kFit + "--model m0,m1a").err, HasSubstr("in the way"));
  const std::string first = fitted("m0", "lnL");
  EXPECT_NE(first, "absent");
  succeed("rmdir out/m1a/sites.tsv");
  EXPECT_THAT(succeed(kFit + "--model m0,m1a").err, AllOf(HasSubstr("Kept m0"), HasSubstr("Fitted m1a")));
  EXPECT_EQ(fitted("m0", "lnL"), first);

  refuse(kFit + "--model m0", "--force");
  succeed(kFit + "--model m0 --force");
  EXPECT_FALSE(std::filesystem::exists(folder_ / "out/m1a"));
}

TEST_F(FitCommand, RefusesWhatItCannotDoAndWritesNothing) {
  simulate();
  refuse(kFit, "no model is named");
  refuse(kFit + "--model m0,mutsel", "mutsel cannot be fitted");
  refuse(kFit + "--model m0,branch", "no branch is marked");
  refuse(kFit + "--model m0 --frequencies f4", "equal, f1x4, f3x4, cf3x4, f61");
  refuse(kFit + "--model m0 --frequencies f61 --rate-form mg", "f61 has none");
  refuse(kFit + "--model m0 --set omega2=3", "no parameter 'omega2'");
  refuse(kFit + "--model m2a --set p0=.7 --set p1=.7", "sum to 1");
  refuse(kFit + "--model m0 --prior-only", "for runs only");
  refuse(kFit + "--model m0 --reference e", "'e'");
  refuse("codonbayes run sim/alignment.fasta tree.nwk -o out --model fel", "codonbayes fit");
  refuse("codonbayes likelihood sim/alignment.fasta tree.nwk --model m0 --set kappa=2", "omega has no value");
  put_bytes(folder_ / "apart.fasta", ">a\nAAA\n>b\nAAA\n>c\nCCC\n>d\nCCC\n");
  refuse("codonbayes fit apart.fasta tree.nwk -o out --model m0 --frequencies f61", "site 1 is impossible");
  EXPECT_FALSE(std::filesystem::exists(folder_ / "out"));
}

TEST_F(FitCommand, ReachesCodemlsMaximaAndSiteProbabilities) {
  if (!std::filesystem::exists(kShared)) GTEST_SKIP() << "there is no folder " << kShared;
  int compared = 0;
  for (const Row& row : read_rows(kShared / "reference/paml.tsv")) {
    const std::string& data = row.at("dataset");
    const std::string& model = row.at("model");
    if (row.at("quantity") != "lnL") continue;
    SCOPED_TRACE(fmt::format("{} {} {}", data, model, row.at("options")));
    const std::string options = row.at("options").substr(0, row.at("options").find("--tree"));
    const std::string tree =
        options == row.at("options") ? "tree.nwk" : row.at("options").substr(row.at("options").rfind(' ') + 1);
    // codeml leaves out the whole column of a stop, and this gene has one at codon 29.
    const char* const mask = data == "mammal-tspan6" ? R"(/^>/!s/^(.{84}).../\1---/)" : "";
    succeed(
        fmt::format("awk '/^>/ {{ printf \"\\n%s\\n\", $0; next }} {{ printf $0 }}' '{0}/alignment.fasta' | sed -E "
                    "'{1}' >gene.fasta && "
                    "codonbayes fit gene.fasta '{0}/{2}' -o out --force --threads 1 --model {3} {4}",
                    (kShared / "data" / data).string(), mask, tree, model, options));
    const double gain = std::stod(fitted(model, "lnL")) - std::stod(row.at("value"));
    if (model == "clade-d") {
      EXPECT_GE(gain, 4.95);  // codeml stops at its bound of 1.5 on omega1, short of the maximum in its own notes.
    } else if (model == "m3" && data == "hiv-env") {
      EXPECT_GE(gain, 0.89);  // codeml stops at a lower maximum, with only one omega above 1.
    } else {
      EXPECT_NEAR(gain, 0, 0.01);
    }
    const auto sites = kShared / "reference" / fmt::format("sites-{}-{}.tsv", data, model);
    if (std::filesystem::exists(sites)) expect_codeml_sites(sites, model);
    ++compared;
  }
  EXPECT_GE(compared, 74);
}

TEST_F(FitCommand, NamesParametersAsARunDoes) {
  simulate();
  const std::string analysis = " sim/alignment.fasta tree.nwk --model clade-c --foreground a --synonymous-classes 2 ";
  succeed("codonbayes fit" + analysis + "-o out");
  succeed("codonbayes run" + analysis + "-o run.h5 --seed 1 --threads 1 --chains 2 --warmup 40 --draws 20");
  succeed("codonbayes-summarize run.h5 -o run");
  std::vector<std::string> sampled;
  for (const Row& row : read_rows(folder_ / "run/parameters.tsv")) {
    if (fitted("clade-c", row.at("parameter")) != "absent") sampled.push_back(row.at("parameter"));
  }
  EXPECT_THAT(sampled, testing::UnorderedElementsAre("lnL", "tree_length", "kappa", "p0", "p1", "p2", "omega0",
                                                     "omega2_background", "omega2_foreground", "synonymous_shape"));
  const Row site = read_rows(folder_ / "run/sites.tsv").at(39);
  for (const char* column : {"omega", "p_positive", "p_divergent", "synonymous_rate", "synonymous", "nonsynonymous"})
    EXPECT_TRUE(site.contains(column)) << column;
}

}  // namespace
}  // namespace codonbayes
