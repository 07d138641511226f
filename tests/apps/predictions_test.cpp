// Predictions, checks and comparisons, as a user asks for them.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "in_shell.hpp"
#include "read_rows.hpp"

namespace codonbayes {
namespace {

class PredictionCommands : public InShell {
 protected:
  /// Simulates a gene under the first options, and runs mutsel and M0 on it.
  void run_both(const std::string& truth, int draws) const {
    succeed("echo '(((a:.2,b:.3):.1,(c:.2,d:.4):.2):.1,((e:.3,f:.2):.1,g:.4):.2,(h:.3,i:.3):.1);' > t.nwk");
    succeed("codonbayes simulate t.nwk -o sim --seed 1 " + truth);
    for (const char* model : {"mutsel", "m0"}) {
      succeed(fmt::format(
          "codonbayes run sim/alignment.fasta t.nwk -o {0}.h5 --model {0} --chains 2 --warmup {1} --draws {1} "
          "--seed 1 --threads 1",
          model, draws));
    }
  }

  /// The rows of the comparison.
  [[nodiscard]] std::vector<Row> ranking() const {
    succeed("codonbayes-summarize m0.h5 mutsel.h5 --compare -o ranked --threads 1");
    return read_rows(folder_ / "ranked/comparison.tsv");
  }

  [[nodiscard]] std::string diversity_fits(const std::string& model) const {
    succeed(fmt::format("codonbayes-summarize {0}.h5 -o {0}", model));
    return read_rows(folder_ / (model + "/checks.tsv")).at(0).at("fits");
  }
};

TEST_F(PredictionCommands, PreferProfilesWhereTheDataHaveThem) {
  run_both("--sites 200 --set base_concentration=2 --set dp_concentration=4", 60);
  const std::vector<Row> rows = ranking();
  EXPECT_EQ(rows.at(0).at("label"), "mutsel");
  EXPECT_LT(std::stod(rows.at(1).at("elpd_diff")), -2 * std::stod(rows.at(1).at("elpd_diff_se")));
  EXPECT_EQ(diversity_fits("mutsel"), "yes");

  double sum = 0;
  double squares = 0;
  for (const Row& site : read_rows(folder_ / "ranked/site_comparison.tsv")) {
    const double difference = std::stod(site.at("m0_elpd")) - std::stod(site.at("mutsel_elpd"));
    sum += difference;
    squares += difference * difference;
  }
  EXPECT_NEAR(std::stod(rows.at(1).at("elpd_diff")), sum - 9, 1e-3);  // F3x4 counts nine frequencies.
  EXPECT_NEAR(std::stod(rows.at(1).at("elpd_diff_se")), std::sqrt((200 * squares - sum * sum) / 199), 1e-3);
}

TEST_F(PredictionCommands, PreferOneOmegaWhereTheDataHaveThat) {
  run_both("--sites 200 --model m0 --set omega=0.3 --set kappa=2 --set nucleotide_frequencies=.2,.3,.3,.2", 60);
  EXPECT_EQ(ranking().at(0).at("label"), "m0");
  EXPECT_EQ(diversity_fits("m0"), "yes");
}

TEST_F(PredictionCommands, DoNotDependOnThreadsAndRefuseWhatCannotBeDone) {
  run_both("--sites 12", 32);
  for (const char* options :
       {"--ancestors --substitutions --all-changes --replicates 3 --reference c", "m0.h5 --compare"}) {
    succeed(
        fmt::format("rm -rf one two && codonbayes-summarize mutsel.h5 {0} -o one --threads 1 && "
                    "codonbayes-summarize mutsel.h5 {0} -o two --threads 3 && diff -r one two",
                    options));
  }
  succeed("codonbayes-summarize m0.h5 -o again --replicates 1 && codonbayes check again/replicates/1.fasta t.nwk");

  const std::string brief = " t.nwk --chains 2 --warmup 2 --draws 32 --seed 2";
  succeed("codonbayes run again/replicates/1.fasta -o other.h5" + brief);
  succeed("codonbayes run sim/alignment.fasta -o prior.h5 --prior-only" + brief);
  succeed("codonbayes run sim/alignment.fasta -o second.h5" + brief);
  succeed("codonbayes-summarize prior.h5 -o prior && test ! -e prior/checks.tsv");
  succeed("codonbayes-summarize mutsel.h5 second.h5 --compare -o pooled");
  EXPECT_THAT(read_rows(folder_ / "pooled/comparison.tsv"),
              testing::ElementsAre(testing::Contains(testing::Pair("states", "64"))));

  refuse("codonbayes-summarize mutsel.h5 other.h5 --compare -o new", "its alignment is not that of mutsel.h5");
  refuse("codonbayes-summarize mutsel.h5 prior.h5 --compare -o new", "a codon model on data");
  refuse("codonbayes-summarize prior.h5 --ancestors -o new", "a codon model on data");
  refuse("codonbayes-summarize mutsel.h5 --compare --states 10 -o new", "raise --states");
  refuse("codonbayes-summarize mutsel.h5 m0.h5 --compare --ancestors -o new", "does not go with --compare");
  refuse("codonbayes-summarize mutsel.h5 m0.h5 --compare -o again", "a different analysis");
  refuse("codonbayes-summarize mutsel.h5 --check --substitutions", "add -o DIR");
}

}  // namespace
}  // namespace codonbayes
