#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>
#include <map>

#include "codonbayes/input/newick.hpp"
#include "in_shell.hpp"
#include "read_rows.hpp"

namespace codonbayes {
namespace {

class DatingCommands : public InShell {
 protected:
  [[nodiscard]] std::map<std::string, Row> by(const std::string& key, const std::string& file) const {
    std::map<std::string, Row> rows;
    for (const Row& row : read_rows(folder_ / file)) rows[row.at(key)] = row;
    return rows;
  }
};

TEST_F(DatingCommands, RecoverTheAgesOfARandomTree) {
  const std::string model = " --model hky85 --clock independent --partitions codon-positions --seed 1";
  succeed(
      "codonbayes simulate --taxa 8 --height 80 --sites 1500 -o sim --set rate=0.001,0.002,0.004 "
      "--set sigma2=0.02 --set kappa=4 --set nucleotide_frequencies=1,2,3,4" +
      model);
  put_bytes(folder_ / "ages.tsv", "NodeName\tLowerBound\tUpperBound\nRoot\t79\t81\n");
  const std::string run =
      "codonbayes run sim/alignment.fasta sim/tree.nwk --calibrations ages.tsv --chains 2 "
      "--warmup 30 --draws 40 -o r.h5" +
      model;
  succeed(run + " && codonbayes resume r.h5 --draws 100 && codonbayes-summarize r.h5 -o out");

  const auto truth = by("parameter", "sim/parameters.tsv");
  const auto estimates = by("parameter", "out/parameters.tsv");
  EXPECT_NEAR(std::stod(truth.at("age[Root]").at("value")), 80, 1e-9);
  for (const char* name : {"age[N1]", "age[N3]", "age[N6]", "rate[position1]", "rate[position3]", "kappa[position2]"}) {
    const double deviation = std::stod(estimates.at(name).at("sd"));
    const double value = std::stod(truth.at(name).at("value"));
    EXPECT_NEAR(std::stod(estimates.at(name).at("mean")), value, 5 * deviation) << name;
    EXPECT_LT(deviation, name[0] == 'a' ? 8 : value / 3) << name;
  }
  const auto nodes = by("node", "out/nodes.tsv");
  const Tree tree = parse_newick(bytes_of(folder_ / "out/tree.nexus"));
  const auto age = [&](const Node& node) { return std::stod(nodes.at(node.name).at("age")); };
  for (const Node& node : std::span(tree.nodes).subspan(1))
    EXPECT_NEAR(node.length.value_or(0), age(tree.nodes[node.parent]) - age(node), 1e-3);
}

TEST_F(DatingCommands, SimulateACodonModelOnARandomTree) {
  succeed("codonbayes simulate --taxa 5 --birth 3 --death 0 --height 0.2 --sites 9 --model m0 --seed 1 -o sim");
  const Tree tree = parse_newick(bytes_of(folder_ / "sim/tree.nwk"));
  double height = 0;
  for (int node = tree.size() - 1; node > 0; node = tree.nodes[node].parent)
    height += tree.nodes[node].length.value_or(0);
  EXPECT_NEAR(height, 0.2, 1e-9);
  EXPECT_THAT(succeed("codonbayes check sim/alignment.fasta sim/tree.nwk").out, testing::HasSubstr("5 "));
  refuse("codonbayes simulate --sites 9 -o other", "no tree is given");
  refuse("codonbayes simulate sim/tree.nwk --birth 3 --sites 9 -o other", "a tree is given");
}

TEST_F(DatingCommands, RefuseWhatTheyWouldIgnoreOrGuess) {
  put_bytes(folder_ / "a.fasta", ">a\nACGTAC\n>b\nACGTAT\n>c\nACCTAT\n");
  put_bytes(folder_ / "open.nwk", "((a,b)'>1',c);");
  put_bytes(folder_ / "bounded.nwk", "((a,b)'>1',c)'<5';");
  put_bytes(folder_ / "unrooted.nwk", "(a,b,c);");
  const std::string run = "codonbayes run --model k80 -o r.h5 a.fasta ";
  refuse(run + "bounded.nwk", "needs a clock");
  refuse(run + "open.nwk --clock global", "no upper bound");
  refuse(run + "unrooted.nwk --clock global", "unrooted");
  refuse(run + "bounded.nwk --clock global --prior-ages flat", "conditional, multiplicative");
  refuse(run + "bounded.nwk --clock global --partitions codon-positions --separate none", "its own rate");
  refuse("codonbayes fit --model k80 -o fit a.fasta open.nwk --clock global --calibration-tail 0",
         "for Bayesian dating");
  refuse(run + "bounded.nwk --clock global --separate all", "there are no partitions");
  refuse(run + "bounded.nwk --clock global --prior-sigma2-mean 3", "a global clock has no sigma2");
  refuse(run + "bounded.nwk --clock independent --prior-alpha-mean 3", "no alpha");
  EXPECT_THAT(succeed("codonbayes check --model jc69 a.fasta bounded.nwk --clock global --config mcmctree").err,
              testing::ContainsRegex("no effect here: .*prior-kappa-mean.*prior-sigma2-mean"));
  const std::string parted = run + "bounded.nwk --clock global --partitions codon-positions ";
  refuse(parted + "--set 'kappa[position2]=3' --separate rates", "share kappa");
  refuse(parted + "--set 'kappa[position4]=3'", "no parameter");
  refuse(parted + "--set kappa=3,4", "cannot have 2 values");
  refuse(parted + "--set 'rate[position2]=3'", "in all of them");
  const std::string check = "codonbayes check --model k80 a.fasta bounded.nwk";
  EXPECT_THAT(succeed(check + " --clock independent").out, testing::HasSubstr("Memory"));
  succeed(check);
}

TEST_F(DatingCommands, FixAParameterInOnePartition) {
  put_bytes(folder_ / "a.fasta", ">a\nAAACCCGGGTTT\n>b\nAAACCCGGGTTT\n>c\nCCCAAAGGGTTT\n");
  put_bytes(folder_ / "t.nwk", "((a,b),c);");
  succeed(
      "codonbayes run a.fasta t.nwk --model hky85 --clock global --partitions codon-positions --chains 1 --warmup 10 "
      "--draws 30 --seed 1 -o r.h5 --set 'kappa[position2]=3' --set 'nucleotide_frequencies[position3]=1,2,3,4' && "
      "codonbayes-summarize r.h5 -o out");
  const auto rows = by("parameter", "out/parameters.tsv");
  const auto value = [&](const char* name, const char* column) { return std::stod(rows.at(name).at(column)); };
  EXPECT_EQ(value("kappa[position2]", "mean"), 3);
  for (const char* name : {"kappa[position1]", "kappa[position3]"}) EXPECT_GT(value(name, "sd"), 0.1);
  EXPECT_NEAR(value("nucleotide_frequencies[position3,C]", "mean"), 0.2, 1e-6);
  EXPECT_NEAR(value("nucleotide_frequencies[position1,C]", "mean"), 0.25, 1e-6);  // As observed.
}

TEST_F(DatingCommands, MixAlongTheRidgeOfAlphaAndInvariantSites) {
  put_bytes(folder_ / "t.nwk", "((((a:0.1,b:0.1):0.1,c:0.2):0.1,d:0.3):0.1,e:0.4);");
  const std::string model = " --model jc69 --gamma 4 --invariant --seed 1";
  succeed("codonbayes simulate t.nwk -o sim --sites 2000 --set alpha=0.7 --set p_invariant=0.4" + model);
  succeed("codonbayes run sim/alignment.fasta t.nwk --clock global --chains 2 --warmup 100 --draws 400 -o r.h5" +
          model + " && codonbayes-summarize r.h5 -o out");
  EXPECT_GT(std::stod(by("parameter", "out/parameters.tsv").at("p_invariant").at("ess_bulk")), 100);
}

TEST_F(DatingCommands, AgreeWithMcmctreeOnPrimates) {
  const std::filesystem::path data = kShared / "data" / "primate-dating";
  if (!exists(data)) GTEST_SKIP() << "no data at " << data;
  std::map<std::string, std::string> names{{"lnL", "lnL"},
                                           {"age_human_gibbon", "age[Root]"},
                                           {"age_human_orangutan", "age[N1]"},
                                           {"age_human_gorilla", "age[N2]"},
                                           {"age_human_chimpanzee", "age[N3]"},
                                           {"age_chimpanzee_bonobo", "age[N4]"},
                                           {"age_orangutan_sumatran", "age[N5]"}};
  for (const std::string name : {"mu", "sigma2", "kappa", "alpha"}) {
    for (const int position : {1, 2, 3})
      names[fmt::format("{}_{}", name, position)] =
          fmt::format("{}[position{}]", name == "mu" ? "rate" : name, position);
  }
  std::map<std::string, std::map<std::string, Row>> runs;
  for (const Row& theirs : read_rows(kShared / "reference" / "dating-primate.tsv")) {
    const std::string setting = fmt::format("--clock {} --prior-ages {}", theirs.at("clock"), theirs.at("time_prior"));
    if (!runs.contains(setting)) {
      succeed(
          fmt::format("codonbayes run '{0}/alignment.fasta' '{0}/calibrated.nwk' --partitions '{0}/partitions.tsv' "
                      "--model hky85 --gamma 5 --config mcmctree {1} --chains 1 --threads 1 --warmup 100 --draws 500 "
                      "--seed 1 --force -o r.h5 && codonbayes-summarize r.h5 --force -o out",
                      data.string(), setting));
      runs[setting] = by("parameter", "out/parameters.tsv");
    }
    const Row& ours = runs[setting].at(names.at(theirs.at("quantity")));
    const double ess = std::stod(ours.at("ess_bulk"));
    const double error = std::hypot(std::stod(ours.at("sd")) / std::sqrt(ess), std::stod(theirs.at("mc_error")));
    EXPECT_NEAR(std::stod(ours.at("mean")), std::stod(theirs.at("mean")), 5 * error)
        << setting << ' ' << ours.at("parameter");
    EXPECT_GT(ess, 50);
  }
  EXPECT_EQ(runs.size(), 4);
}

}  // namespace
}  // namespace codonbayes
