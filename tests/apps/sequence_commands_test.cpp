#include <fmt/core.h>

#include <cmath>

#include "in_shell.hpp"
#include "read_rows.hpp"

namespace codonbayes {
namespace {

class SequenceCommands : public InShell {
 protected:
  void SetUp() override {
    put_bytes(folder_ / "tree.nwk", "((((a:0.3,b:0.1):0.1,c:0.2):0.1,d:0.3):0.1,e:0.4);\n");
    succeed(
        "codonbayes simulate tree.nwk -o sim --sites 3000 --seed 1 --model k80 --gamma 4 --set kappa=5 --set alpha=.4");
  }

  [[nodiscard]] double value_of(const std::string& model, const std::string& quantity) const {
    for (const Row& row : read_rows(folder_ / "out/fits.tsv")) {
      if (row.at("model") == model && row.at("quantity") == quantity) return std::stod(row.at("value"));
    }
    ADD_FAILURE() << model << " has no " << quantity;
    return 0;
  }

  const std::string fit_ = "codonbayes fit sim/alignment.fasta tree.nwk -o out --threads 1 ";
};

TEST_F(SequenceCommands, AutoRanksItsCandidates) {
  EXPECT_THAT(succeed(fit_ + "--model auto").out, testing::HasSubstr("Best by BIC: k80+G4 (--model k80 --gamma 4)"));
  const std::vector<Row> rows = read_rows(folder_ / "out/ranking.tsv");
  ASSERT_EQ(rows.size(), 36);
  const auto number = [&](std::size_t row, const std::string& column) { return std::stod(rows[row].at(column)); };
  EXPECT_EQ(number(0, "parameters"), 9);
  EXPECT_NEAR(number(0, "AICc"), -2 * number(0, "lnL") + 2 * 9 * 3000.0 / (3000 - 9 - 1), 1e-3);
  for (const std::string criterion : {"AIC", "AICc", "BIC"}) {
    double sum = 0;
    for (std::size_t row = 0; row < rows.size(); ++row)
      sum += std::exp((number(0, criterion) - number(row, criterion)) / 2);
    EXPECT_NEAR(number(0, criterion + "_weight"), 1 / sum, 1e-3);
  }
  EXPECT_EQ(read_rows(folder_ / "out/k80+G4/sites.tsv").size(), 3000);
  EXPECT_THAT(succeed(fit_ + "--model auto").err, testing::Not(testing::HasSubstr("Fitted")));

  succeed(
      "mkdir genes && cp sim/alignment.fasta genes/one.fasta && codonbayes batch genes tree.nwk -o all --model auto");
  EXPECT_EQ(read_rows(folder_ / "all/genes.tsv").at(0).at("best_model"), "k80+G4");
}

TEST_F(SequenceCommands, TestClocksAndWriteAges) {
  succeed(fit_ + "--model k80 --gamma 4 --clock local --foreground a");
  const std::vector<Row> tests = read_rows(folder_ / "out/tests.tsv");
  ASSERT_EQ(tests.size(), 2);
  EXPECT_EQ(tests[0].at("null") + ' ' + tests[0].at("df"), "k80-global-clock 1");
  EXPECT_LT(std::stod(tests[0].at("p")), 1e-6);
  EXPECT_EQ(tests[1].at("alternative") + ' ' + tests[1].at("df"), "k80-no-clock 2");
  EXPECT_GT(std::stod(tests[1].at("p")), 1e-4);
  const Row root = read_rows(folder_ / "out/k80/nodes.tsv").at(0);
  EXPECT_NEAR(std::stod(root.at("age")), 0.4, 4 * std::stod(root.at("standard_error")));
}

TEST_F(SequenceCommands, TestTheClockApartFromItsCalibrations) {
  const std::string local = fit_ + "--force --model k80 --gamma 4 --clock local --foreground ";
  succeed(local + "a");
  const std::vector<Row> plain = read_rows(folder_ / "out/tests.tsv");
  // The true ratio of these ages is 3 to 4.
  put_bytes(folder_ / "ages.tsv", "Taxon1\tTaxon2\tLowerBound\tUpperBound\na\te\t90\t110\na\td\t9\t11\n");
  EXPECT_THAT(succeed(local + "a --calibrations ages.tsv").out, testing::HasSubstr("midpoints are rejected"));
  const std::vector<Row> tests = read_rows(folder_ / "out/tests.tsv");
  ASSERT_EQ(tests.size(), 3);
  for (const std::size_t row : {0, 1}) {
    EXPECT_EQ(tests[2 * row].at("df"), plain.at(row).at("df"));
    EXPECT_NEAR(std::stod(tests[2 * row].at("statistic")), std::stod(plain.at(row).at("statistic")), 0.01);
  }
  EXPECT_EQ(tests[1].at("null") + ' ' + tests[1].at("alternative") + ' ' + tests[1].at("df"), "k80 k80-uncalibrated 1");
  EXPECT_THAT(bytes_of(folder_ / "out/ranking.tsv"),
              testing::HasSubstr("--model k80 --clock none, without --calibrations and --foreground\n"));

  // Without the calibrations, the rate of this branch is confounded with the age of the root.
  EXPECT_THAT(succeed(local + "e --calibrations ages.tsv").out,
              testing::AllOf(testing::HasSubstr("Taken together"), testing::Not(testing::HasSubstr("The clock is"))));
}

TEST_F(SequenceCommands, WriteEstimatesThatGiveTheirLikelihood) {
  const std::string model = "--model hky85 --partitions codon-positions --separate all";
  succeed(fit_ + model);
  std::string command = "codonbayes likelihood sim/alignment.fasta out/hky85/tree.nwk " + model;
  for (const char* name : {"kappa", "partition_rate"}) {
    for (const int position : {1, 2, 3}) {
      const std::string quantity = fmt::format("{}[position{}]", name, position);
      command += fmt::format(" --set '{}={}'", quantity, value_of("hky85", quantity));
    }
  }
  EXPECT_NEAR(std::stod(succeed(command).out), value_of("hky85", "lnL"), 1e-4);
  EXPECT_EQ(value_of("hky85", "parameters"), 7 + 2 + 3 * (1 + 3));

  succeed("codonbayes simulate tree.nwk -o sim --force --sites 300 --seed 1 --model wag");
  succeed(fit_ + "--force --model aa-gtr");
  EXPECT_NEAR(std::stod(succeed("codonbayes likelihood sim/alignment.fasta out/aa-gtr/tree.nwk --model aa-matrix "
                                "--matrix out/aa-gtr/matrix.dat")
                            .out),
              value_of("aa-gtr", "lnL"), 1e-4);
}

TEST_F(SequenceCommands, RefuseWhatMakesNoSense) {
  refuse(fit_ + "--model gtr,lg", "cannot be compared");
  refuse(fit_ + "--model gtr --separate all", "no partitions");
  refuse(fit_ + "--model gtr --partitions codon-positions --separate speed", "'speed'");
  refuse(fit_ + "--model k80 --partitions codon-positions --set kappa=1,2,3", "share kappa");
  refuse(fit_ + "--model gtr --clock local", "classes of branches");
  refuse(fit_ + "--model gtr --clock global --foreground a", "would ignore foreground");
  refuse(fit_ + "--model aa-matrix --mask-stops", "no matrix");
  refuse("codonbayes likelihood sim/alignment.fasta tree.nwk --model k80", "kappa has no value");
  refuse("codonbayes simulate tree.nwk -o out --sites 5 --model auto", "name one");
  put_bytes(folder_ / "tree.nwk", "((a,b),c,(d,e));\n");
  refuse(fit_ + "--model gtr --clock global", "--outgroup");
  succeed(fit_ + "--model m0 --mask-stops --clock global --outgroup e");
}

}  // namespace
}  // namespace codonbayes
