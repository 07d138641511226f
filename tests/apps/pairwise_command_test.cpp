#include <gmock/gmock.h>

#include "in_shell.hpp"
#include "read_rows.hpp"

namespace codonbayes {
namespace {

class PairwiseCommand : public InShell {
 protected:
  void SetUp() override {
    put_bytes(folder_ / "in.fasta",
              ">a\nATGGCTGGACCCACGAAAGTTTCTCTGTAA\n>b\nATGGCCGGACCCACGAGAGTTTCTCTGTAA\n"
              ">=c\nATGGCT---CCAACGAAAGTNTCTCTGTGA\n");
  }
};

TEST_F(PairwiseCommand, WritesTheChosenMethodsForEachPair) {
  succeed("codonbayes pairwise in.fasta -o new/out.tsv --methods YN00,ml --fix-kappa 3 --frequencies f1x4");
  const std::vector<Row> rows = read_rows(folder_ / "new/out.tsv");
  std::vector<std::string> keys;
  for (const Row& row : rows)
    keys.push_back(row.at("sequence1") + row.at("sequence2") + row.at("method") + row.at("codons"));
  EXPECT_THAT(keys,
              testing::ElementsAre("abyn009", "abml9", "a\"'=c\"yn007", "a\"'=c\"ml7", "b\"'=c\"yn007", "b\"'=c\"ml7"));
  EXPECT_EQ(rows.at(1).at("kappa"), "3");
  EXPECT_EQ(succeed("codonbayes pairwise in.fasta -o - --complete-sites --methods ng86 | cut -f14 | uniq").out,
            "codons\n7\n");
}

TEST_F(PairwiseCommand, ReplacesNoOtherResultAndDoesNotDependOnTheThreads) {
  succeed("codonbayes simulate " CODONBAYES_SOURCE_DIR "/examples/gene.nwk -o sim --sites 30 --seed 1");
  const std::string command = "codonbayes pairwise sim/alignment.fasta -o out.tsv ";
  succeed(command + "--threads 1");
  succeed(command + "--threads 3");
  refuse(command + "--methods ng86", "--force");
  succeed(command + "--methods ng86 --force");
  EXPECT_EQ(read_rows(folder_ / "out.tsv").size(), 16U * 15 / 2);
  refuse("codonbayes pairwise in.fasta -o in.fasta", "would be lost");
  refuse("codonbayes pairwise in.fasta -o sim", "this is a folder");
  refuse("codonbayes pairwise in.fasta -o new.tsv --methods ng", "ng86, lwl85");
  refuse("codonbayes pairwise in.fasta -o new.tsv --methods ng86 --fix-omega 1", "only the method ml");
  EXPECT_EQ(shell("codonbayes pairwise in.fasta -o /dev/full").status, 1);
}

TEST_F(PairwiseCommand, GivesPamlsValuesForBetaGlobin) {
  const std::filesystem::path shared = std::filesystem::path(CODONBAYES_SOURCE_DIR) / ".." / "shared";
  if (!exists(shared / "reference")) GTEST_SKIP() << "the reference data are absent";
  succeed("codonbayes pairwise -o out.tsv --methods ng86,lwl85,lwl85m,lpb93,yn00,ml '" + shared.string() +
          "/data/beta-globin/alignment.fasta'");
  const std::vector<Row> ours = read_rows(folder_ / "out.tsv");
  const std::vector<Row> theirs = read_rows(shared / "reference/pairwise-beta-globin.tsv");
  ASSERT_EQ(ours.size(), theirs.size());
  int unbounded = 0;
  for (std::size_t row = 0; row < ours.size(); ++row) {
    SCOPED_TRACE(row);
    for (const char* key : {"sequence1", "sequence2", "method"}) ASSERT_EQ(ours[row].at(key), theirs[row].at(key));
    const bool is_likelihood = ours[row].at("method") == "ml";
    if (is_likelihood && ours[row].at("status") == "saturated") {
      // codeml stops at its bound for one such pair, and on a lower summit for the other.
      EXPECT_GT(std::stod(ours[row].at("lnL")), std::stod(theirs[row].at("lnL")) - 6e-4);
      ++unbounded;
      continue;
    }
    for (const std::string key : {"dN", "dS", "t", "kappa", "lnL"}) {
      ASSERT_EQ(ours[row].at(key) == "NA", theirs[row].at(key) == "NA") << key;
      if (ours[row].at(key) == "NA") continue;
      double tolerance = key == "lnL" ? 5.6e-4 : 5.6e-5;  // Both programs round.
      // Where the likelihood is all but flat, neither optimiser settles the fourth decimal.
      if (is_likelihood && (key == "dS" || key == "t") && std::stod(ours[row].at("dS")) > 5)
        tolerance = 2e-4 * std::stod(ours[row].at(key));
      EXPECT_NEAR(std::stod(ours[row].at(key)), std::stod(theirs[row].at(key)), tolerance) << key;
    }
  }
  EXPECT_EQ(unbounded, 2);
}

}  // namespace
}  // namespace codonbayes
