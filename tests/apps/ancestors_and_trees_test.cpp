#include <gmock/gmock.h>

#include <cmath>

#include "in_shell.hpp"
#include "read_rows.hpp"

namespace codonbayes {
namespace {

class FitExtras : public InShell {
 protected:
  void SetUp() override {
    put_bytes(folder_ / "tree.nwk", "((a:0.2,b:0.2)ab:0.3,c:0.2,(d:0.1,e:0.3)de:0.2)top;\n");
    put_bytes(folder_ / "trees.nwk", "5 2\n((a,c),b,(d,e));\n\n((1,2),3,(4,5));\nA note.\n(a,b,c,d,e);\n");
  }

  void simulate() const {
    succeed("codonbayes simulate tree.nwk -o sim --sites 60 --seed 1 --model m0 --set kappa=2 --set omega=0.5");
  }

  [[nodiscard]] double fitted(const std::string& folder, const std::string& quantity) const {
    for (const Row& row : read_rows(folder_ / folder / "fits.tsv")) {
      if (row.at("quantity") == quantity) return std::stod(row.at("value"));
    }
    return NAN;
  }

  [[nodiscard]] std::map<std::string, std::string> sequences_in(const std::string& file) const {
    std::map<std::string, std::string> sequences;
    std::istringstream lines(bytes_of(folder_ / file));
    for (std::string name; lines >> name;) lines >> sequences[name.substr(1)];
    return sequences;
  }

  const std::string shared_ = CODONBAYES_SOURCE_DIR "/../shared";
};

TEST_F(FitExtras, ChangesLeadFromTheJointRootToEachTip) {
  simulate();
  succeed("codonbayes fit sim/alignment.fasta tree.nwk -o out --model m1a");
  EXPECT_THAT(succeed("codonbayes fit sim/alignment.fasta tree.nwk -o out --model m1a --ancestors").err,
              testing::HasSubstr("Kept m1a"));
  auto sequences = sequences_in("out/m1a/joint_ancestors.fasta");
  sequences.merge(sequences_in("sim/alignment.fasta"));
  const std::vector<Row> changes = read_rows(folder_ / "out/m1a/changes.tsv");
  for (const auto& [node, parent] : std::map<std::string, std::string>{
           {"a", "ab"}, {"b", "ab"}, {"ab", "top"}, {"c", "top"}, {"de", "top"}, {"d", "de"}, {"e", "de"}}) {
    std::string letters = sequences.at(parent);
    EXPECT_NE(letters, sequences.at(node));
    for (const Row& row : changes) {
      if (row.at("node") != node) continue;
      EXPECT_EQ(row.at("parent"), parent);
      EXPECT_EQ(row.at("kind") == "synonymous", row.at("from_amino_acid") == row.at("to_amino_acid"));
      const std::size_t at = 3 * (std::stoul(row.at("site")) - 1);
      EXPECT_EQ(letters.substr(at, 3), row.at("from"));
      letters.replace(at, 3, row.at("to"));
    }
    EXPECT_EQ(letters, sequences.at(node));
  }
  for (const Row& row : read_rows(folder_ / "out/m1a/ancestors.tsv")) {
    if (std::stod(row.at("p_codon")) < 0.9) continue;
    EXPECT_EQ(sequences.at(row.at("node")).substr(3 * (std::stoul(row.at("site")) - 1), 3), row.at("codon"));
  }
}

TEST_F(FitExtras, ComparesTheDeclaredTreesWithTheLikelihoodsOfTheirFits) {
  simulate();
  const std::string command = "codonbayes fit sim/alignment.fasta trees.nwk -o out ";
  refuse(command + "--model m0", "--compare-trees");
  succeed(command + "--model hky85 --gamma 3 --partitions codon-positions --separate all --compare-trees");
  const std::vector<Row> tests = read_rows(folder_ / "out/tree_tests.tsv");
  ASSERT_EQ(tests.size(), 2U);
  for (const Row& row : tests) EXPECT_NEAR(std::stod(row.at("lnL")), fitted("out/tree" + row.at("tree"), "lnL"), 1e-5);
  EXPECT_LT(std::stod(tests[0].at("p_sh")), 0.05);
  EXPECT_EQ(tests[1].at("p_sh"), "NA");
  EXPECT_EQ(read_rows(folder_ / "out/site_likelihoods.tsv").size(), 180U);

  refuse(command + "--model m0 --compare-trees", "different analysis");
  put_bytes(folder_ / "trees.nwk", "((a,c),b,(d,e));\n((a,b),c,(d,f));\n");
  refuse(command + "--model m0 --compare-trees --force", "tree 2");
}

TEST_F(FitExtras, ReplacingAComparisonRemovesOnlyItsOwnFilesFromTheFoldersOfItsTrees) {
  simulate();
  put_bytes(folder_ / "four.nwk", "((a,b),c,(d,e));\n((a,c),b,(d,e));\n((a,d),b,(c,e));\n((a,e),b,(c,d));\n");
  const std::string fit = "codonbayes fit --model k80 --force sim/alignment.fasta ";
  succeed(fit + "four.nwk --compare-trees -o out");
  succeed(fit + "tree.nwk -o out/tree4");
  put_bytes(folder_ / "out/tree2/notes.txt", "mine");
  succeed(fit + "trees.nwk --compare-trees -o out");
  EXPECT_EQ(succeed("ls -d out/tree*/ out/*/fits.tsv | grep -c tree[124]").out, "6\n");
  EXPECT_FALSE(exists(folder_ / "out/tree3"));
  EXPECT_THAT(succeed("codonbayes fit --model k80 sim/alignment.fasta trees.nwk --compare-trees -o out").err,
              testing::Not(testing::HasSubstr("Fitted")));

  succeed(fit + "tree.nwk -o out");
  EXPECT_EQ(succeed("ls -d out/tree* out/tree2/* out/*/fits.tsv | LC_ALL=C sort").out,
            "out/tree2\nout/tree2/notes.txt\nout/tree4\nout/tree4/fits.tsv\n");
}

TEST_F(FitExtras, SharesTheSupportOfOneTopologyEquallyAmongItsCopies) {
  simulate();
  put_bytes(folder_ / "same.nwk", "((a,b),c,(d,e));\n((((a,b),c),d),e);\n((a,c),b,(d,e));\n(b,(c,(e,d)),a);\n");
  succeed("codonbayes fit --model hky85 --gamma 4 sim/alignment.fasta same.nwk --compare-trees -o out");
  const std::vector<Row> tests = read_rows(folder_ / "out/tree_tests.tsv");
  for (const int tree : {0, 1, 3}) {
    EXPECT_NEAR(std::stod(tests.at(tree).at("p_rell")), (1 - std::stod(tests.at(2).at("p_rell"))) / 3, 1e-4);
    EXPECT_EQ(tests.at(tree).at("p_kh"), "NA");
  }
}

TEST_F(FitExtras, KeepsTheLengthsOfTheTree) {
  simulate();
  const std::string inputs = " sim/alignment.fasta tree.nwk --model m0 --set kappa=2 ";
  succeed("codonbayes fit -o out --fixed-lengths" + inputs);
  EXPECT_NEAR(fitted("out", "tree_length"), 1.5, 1e-6);
  const auto at = [&](double omega) {
    return std::stod(succeed("codonbayes likelihood --set omega=" + std::to_string(omega) + inputs).out);
  };
  EXPECT_NEAR(at(fitted("out", "omega")), fitted("out", "lnL"), 1e-5);
  for (const double factor : {0.98, 1.02}) EXPECT_LT(at(factor * fitted("out", "omega")), fitted("out", "lnL"));
  refuse("codonbayes fit -o out" + inputs, "different analysis");
  succeed("codonbayes fit -o all --fixed-lengths --set omega=0.5" + inputs);
  EXPECT_NEAR(fitted("all", "lnL"), at(0.5), 1e-5);
}

TEST_F(FitExtras, CompleteSitesGiveTheFitWithoutTheOthersAndKeepTheirNumbers) {
  put_bytes(folder_ / "tree.nwk", "(a,b,c);");
  put_bytes(folder_ / "cut.fasta", ">a\nGCTAAACCC\n>b\nGCCAGACCC\n>c\nGCTAAACAC\n");
  put_bytes(folder_ / "all.fasta", ">a\nTTTGCTAAAGGNCCC\n>b\n---GCCAGAGGTCCC\n>c\nTACGCTAAAGGGCAC\n");
  succeed("codonbayes fit cut.fasta tree.nwk -o cut --model m0");
  succeed("codonbayes fit all.fasta tree.nwk -o all --model m0 --complete-sites --ancestors --reference b");
  for (const char* quantity : {"lnL", "BIC"}) EXPECT_NEAR(fitted("all", quantity), fitted("cut", quantity), 1e-3);
  EXPECT_EQ(sequences_in("all/m0/joint_ancestors.fasta").at("Root"), "---GCTAAA---CCC");
  const Row last = read_rows(folder_ / "all/m0/changes.tsv").back();
  EXPECT_EQ(last.at("site") + last.at("reference_position") + last.at("to"), "54CAC");
}

TEST_F(FitExtras, GivesPamlsAncestorsOfLysozyme) {
  if (!std::filesystem::exists(shared_ + "/reference")) GTEST_SKIP() << "the reference data are absent";
  succeed("cd '" + shared_ +
          "/data/stewart' && codonbayes fit alignment.fasta tree.nwk --model wag --ancestors -o \"$SCRATCH/out\"");
  const std::vector<Row> ours = read_rows(folder_ / "out/wag/ancestors.tsv");
  const std::vector<Row> theirs = read_rows(shared_ + "/reference/ancestral-stewart-wag.tsv");
  ASSERT_EQ(ours.size(), theirs.size());
  for (std::size_t row = 0; row < ours.size(); ++row) {  // Both have the nodes from the root on.
    SCOPED_TRACE(row);
    EXPECT_EQ(ours[row].at("amino_acid"), theirs[row].at("state"));
    EXPECT_NEAR(std::stod(ours[row].at("p_amino_acid")), std::stod(theirs[row].at("probability")), 1e-3);
    if (std::stod(theirs[row].at("second_probability")) < 0.012) continue;
    const std::string& others = ours[row].at("other_amino_acids");
    EXPECT_EQ(others.substr(0, 1), theirs[row].at("second_state"));
    EXPECT_NEAR(std::stod(others.substr(2)), std::stod(theirs[row].at("second_probability")), 1e-3);
  }
}

TEST_F(FitExtras, GivesPamlsTestsOfTheTreesOfApes) {
  if (!std::filesystem::exists(shared_ + "/reference")) GTEST_SKIP() << "the reference data are absent";
  for (const Row& theirs : read_rows(shared_ + "/reference/tree-tests-brown.tsv")) {
    if (theirs.at("tree") == "1") {
      succeed("cd '" + shared_ + "/data/brown' && codonbayes fit alignment.fasta candidates.nwk --compare-trees " +
              "-o \"$SCRATCH/out\" --force --model hky85 " + theirs.at("options"));
    }
    const Row ours = read_rows(folder_ / "out/tree_tests.tsv").at(std::stoul(theirs.at("tree")) - 1);
    for (const std::string key : {"lnL", "delta_lnL", "se", "p_kh", "p_sh", "p_rell"}) {
      ASSERT_EQ(ours.at(key) == "NA", theirs.at(key) == "NA") << key;
      if (ours.at(key) == "NA") continue;
      // Three standard errors of the difference between two sets of 10,000 resamples.
      const double tolerance = key == "p_sh" || key == "p_rell" ? 0.02 : key == "p_kh" ? 0.001 : 0.01;
      EXPECT_NEAR(std::stod(ours.at(key)), std::stod(theirs.at(key)), tolerance) << key;
    }
  }
}

}  // namespace
}  // namespace codonbayes
