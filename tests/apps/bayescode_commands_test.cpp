// The commands with BayesCode's names, as its users' scripts call them.

#include <fmt/format.h>

#include <cmath>
#include <numeric>
#include <regex>

#include "codonbayes/data/genetic_code.hpp"
#include "codonbayes/input/newick.hpp"
#include "codonbayes/store/read.hpp"
#include "in_shell.hpp"
#include "read_rows.hpp"

namespace codonbayes {
namespace {

class BayesCodeCommands : public InShell {
 protected:
  static constexpr int kSites = 30;

  // The start of the example, as PHYLIP, with a gap and a last column of stops.
  void SetUp() override {
    setenv("EXAMPLES", CODONBAYES_SOURCE_DIR "/examples", 1);
    setenv("DATA", "-a gene.ali -t gene.nwk", 1);
    succeed(R"(cp "$EXAMPLES"/gene.nwk "$EXAMPLES"/traits.tsv . && awk 'BEGIN {print 16, 90} /^>/ {name = substr($1, 2)}
               !/^>/ {print name, (NR == 2 ? "---" : substr($0, 1, 3)) substr($0, 4, 84) "TAA"}' "$EXAMPLES"/gene.fasta >gene.ali)");
    put_bytes(folder_ / "fossils.tsv", "NodeName\tAge\tLowerBound\tUpperBound\nRoot\t80\t70\t90\n");
  }

  [[nodiscard]] std::string text(const std::string& file) const { return bytes_of(folder_ / file); }
  [[nodiscard]] std::string header(const std::string& file) const {
    std::string line = text(file).substr(0, text(file).find('\n'));
    std::ranges::replace(line, '\t', ' ');
    return line;
  }
  [[nodiscard]] std::vector<double> column(const std::string& file, const std::string& name) const {
    std::vector<double> values;
    for (const Row& row : read_rows(folder_ / file)) values.push_back(std::stod(row.at(name)));
    return values;
  }
  [[nodiscard]] double mean(const std::string& file, const std::string& name, std::size_t first = 0) const {
    const std::vector<double> values = column(file, name);
    return std::reduce(values.begin() + static_cast<long>(first), values.end()) /
           static_cast<double>(values.size() - first);
  }
  /// A tag of a node in NAME.TAG.nhx, with an ending such as `_max`.
  [[nodiscard]] double tag(const std::string& name, const std::string& quantity, const std::string& node,
                           const std::string& ending = "") const {
    const std::string tree = text(name + '.' + quantity + ".nhx");
    std::smatch found;
    const std::regex pattern(node + R"((?::[^\[]*)?\[&&NHX[^\]]*?:)" + quantity + ending + R"(=([^:\]]*))");
    return std::regex_search(tree, found, pattern) ? std::stod(found[1]) : NAN;
  }
  /// From the summarizer, which shares no code with the readers.
  [[nodiscard]] double summarized(const std::string& folder, const std::string& parameter) const {
    for (const Row& row : read_rows(folder_ / folder / "parameters.tsv")) {
      if (row.at("parameter") == parameter) return std::stod(row.at("mean"));
    }
    return NAN;
  }
};

TEST_F(BayesCodeCommands, GoFromChainsToProfilesAndRatesOfAdaptation) {
  succeed("mutselomega --ncat 30 $DATA --until 40 --seed 1 mutsel");
  succeed("mutselomega --freeomega --omegancat 30 --flatfitness $DATA -u 40 --seed 1 classical");
  for (const char* asked :
       {"--nuc mutsel", "--confidence_interval 0.025 --omega_0 mutsel", "--ss mutsel",
        "--confidence_interval 0.025 classical", "--chain_omega classical mutsel", "--omega_threshold 0.30 classical"})
    succeed(std::string("readmutselomega --every 1 --until 40 --burnin 20 ") + asked);

  EXPECT_EQ(header("mutsel.trace"),
            "logprior lnL length dnds omega0 omega omegaent ncluster kappa aaent meanaaconc aacenterent statent rrent");
  EXPECT_EQ(succeed("wc -l <mutsel.trace").out, "40\n");
  EXPECT_EQ(header("mutsel.siteprofiles"), "site A C D E F G H I K L M N P Q R S T V W Y");
  EXPECT_EQ(header("mutsel.ci0.025.tsv"), "site CI[0.025000] ω₀ CI[0.975000]");
  EXPECT_EQ(header("classical.ci0.025.tsv"), "site CI[0.025000] ω CI[0.975000]");
  EXPECT_EQ(header("mutsel.omegaA.tsv"), "site ω ω₀ ωᴬ=ω-ω₀ p(ωᴬ>0)");
  EXPECT_EQ(header("classical.omegappgt0.30.tsv"), "site ω p(ω>0.30)");
  EXPECT_THAT(text("mutsel.nucmatrix.tsv"), testing::MatchesRegex("Name\tRate\n(q_[ACGT]_[ACGT]\t[0-9.]+\n){12}"));

  const std::vector<double> omega0 = column("mutsel.ci0.025.tsv", "ω₀");
  const std::vector<double> omega = column("classical.ci0.025.tsv", "ω");
  ASSERT_EQ(omega0.size(), 1 + kSites);
  EXPECT_EQ(read_rows(folder_ / "mutsel.omegaA.tsv")[0].at("site"), "Mean");
  EXPECT_NEAR(omega0[0], mean("mutsel.trace", "omega0", 20), 1e-7);
  EXPECT_NEAR(omega[0], mean("classical.trace", "omega", 20), 1e-7);
  for (int row = 0; row <= kSites; ++row) {
    EXPECT_NEAR(column("mutsel.omegaA.tsv", "ωᴬ=ω-ω₀")[row], omega[row] - omega0[row], 1e-6);
    EXPECT_LT(column("mutsel.ci0.025.tsv", "CI[0.025000]")[row], omega0[row]);
    EXPECT_GT(column("mutsel.ci0.025.tsv", "CI[0.975000]")[row], omega0[row]);
  }

  succeed("readmutselomega --ss --omega_0 mutsel && codonbayes-summarize mutsel.chain -o all");
  EXPECT_NEAR(mean("mutsel.trace", "length"), 3 * summarized("all", "tree_length"), 1e-5);
  EXPECT_THAT(column("mutsel.siteprofiles", "L"),
              testing::Pointwise(testing::DoubleNear(1e-5), column("all/profiles.tsv", "L")));
  EXPECT_NEAR(column("mutsel.ci0.025.tsv", "ω₀")[7], column("all/sites.tsv", "omega0")[6], 1e-6);
  const std::string means = succeed("readmutselomega -b 39 mutsel").out;
  EXPECT_THAT(means,
              testing::HasSubstr(fmt::format("\nposterior ncluster : {}±0\n", column("mutsel.trace", "ncluster")[39])));

  // After a burn-in of 10, the last of every 7 points up to the 30th.
  succeed("readmutselomega -b 10 -e 7 -u 30 --trace -o some.tsv mutsel");
  const std::vector<double> all = column("mutsel.trace", "lnL");
  EXPECT_THAT(column("some.tsv", "lnL"), testing::ElementsAre(all[16], all[23]));

  refuse("readmutselomega --chain_omega mutsel classical", "was not run with --flatfitness");
  refuse("readmutselomega -b 40 --ss mutsel", "leaves none to read");
  refuse("readmutselomega --omega --omega_0 mutsel", "the same file name");
  refuse("readmutselomega --ss --nuc -o both.tsv mutsel", "several results");
  refuse("readmutselomega --ss -o ./mutsel.chain mutsel", "would overwrite the chain");
  refuse("readnodemutsel --ss mutsel", "this chain is from mutselomega");
}

TEST_F(BayesCodeCommands, TakeGivenProfilesAndOmegas) {
  succeed("mutselomega --freeomega --omegancat 3 --omegashift 1 --ncat 4 $DATA -u 5 --seed 1 shifted");
  succeed("readmutselomega --ss --omega_threshold 0.999 shifted");
  EXPECT_EQ(header("shifted.omegappgt0.999.tsv"), "site ω* p(ω⁎>0.999)");
  EXPECT_THAT(column("shifted.omegappgt0.999.tsv", "p(ω⁎>0.999)"), testing::Each(1));
  EXPECT_THAT(column("shifted.trace", "ncluster"), testing::Each(testing::Le(4)));

  put_bytes(folder_ / "omegas.csv", "\"0.5\"\r\n\r\n1,\r\n");
  succeed("mutselomega $DATA --profiles shifted.siteprofiles --omegaarray omegas.csv -u 5 given");
  succeed("readmutselomega --ss --omega_threshold 1 given");
  EXPECT_THAT(column("given.siteprofiles", "A"),
              testing::Pointwise(testing::DoubleNear(1e-6), column("shifted.siteprofiles", "A")));
  EXPECT_THAT(column("given.omegappgt1.tsv", "ω*"), testing::Each(testing::AllOf(testing::Ge(0.5), testing::Le(1))));
  EXPECT_THAT(column("given.omegappgt1.tsv", "p(ω⁎>1)"), testing::Each(0));

  succeed("head -4 shifted.siteprofiles >three.tsv");
  EXPECT_THAT(succeed("mutselomega $DATA --profiles three.tsv --omegashift 0.25 -u 1 listed").err,
              testing::HasSubstr("3 profiles for 30 sites"));
  succeed("readmutselomega --ss listed");
  for (const double value : column("listed.siteprofiles", "A"))
    EXPECT_THAT(column("three.tsv", "A"), testing::Contains(testing::DoubleNear(value, 1e-6)));
  EXPECT_THAT(column("listed.trace", "omega"), testing::ElementsAre(1.25));
  refuse("nodemutsel $DATA --profiles three.tsv run", "3 profiles for 30 sites");
}

TEST_F(BayesCodeCommands, GoFromAChainToTreesOfPopulationSize) {
  succeed("nodemutsel --ncat 5 $DATA --traitsfile traits.tsv --fossils fossils.tsv -u 60 --seed 1 ne");
  for (const char* asked : {"--newick", "--cov", "--ss", "--trace", "--every 60 --ppred"})
    succeed(fmt::format("readnodemutsel --burnin 0 --until 60 {} ne", asked));
  succeed("codonbayes-summarize ne.chain -o all");

  EXPECT_THAT(header("ne.trace"), testing::StartsWith("logprior lnL length PredictedDNDS ncluster kappa aaent "));
  EXPECT_EQ(text("ne.trace.tsv"), text("ne.trace"));
  succeed("codonbayes check ppred_ne_0.ali gene.nwk");
  EXPECT_EQ(read_rows(folder_ / "ne.siteprofiles").size(), kSites);
  EXPECT_EQ(succeed("LC_ALL=C ls *.nhx | xargs").out,
            "ne.BranchLength.nhx ne.BranchTime.nhx ne.ContrastPopulationSize.nhx ne.MutationRatePerTime.nhx "
            "ne.PopulationSize.nhx ne.trait1.nhx\n");
  const Tree tree = parse_newick(text("ne.PopulationSize.nhx"));
  double age = 0;
  for (int node = tree.size() - 1; node > 0; node = tree.nodes[node].parent) age += tree.nodes[node].length.value_or(0);
  EXPECT_NEAR(age, column("all/nodes.tsv", "age")[0], 1e-4);
  EXPECT_THAT(age, testing::AllOf(testing::Gt(70), testing::Lt(90)));
  EXPECT_EQ(tag("ne", "PopulationSize", "Root"), 1);
  EXPECT_NEAR(std::log(tag("ne", "trait1", "sp01")), column("traits.tsv", "trait1")[0], 1e-6);
  EXPECT_NEAR(tag("ne", "BranchLength", "sp05") / mean("ne.trace", "*BranchLength_sp05"), 1, 1e-6);
  // The upper end is the 95% quantile, where BayesCode gives the maximum.
  const double upper = tag("ne", "BranchLength", "sp05", "_max");
  EXPECT_EQ(std::ranges::count_if(column("ne.trace", "*BranchLength_sp05"), [&](double one) { return one > upper; }),
            3);

  EXPECT_THAT(text("ne.cov"),
              testing::MatchesRegex("entries are in the following order:\nPopulationSize\nMutationRatePerTime\ntrait1\n"
                                    "\ncovariances\n\n([^\n]{54}\n){3}\ncorrelation coefficients\n\n +1 ([^\n]*\n){3}"
                                    "\nposterior probs\n\n +- ([^\n]*\n){3}"));
  const double variance = std::stod(succeed("sed -n 8p ne.cov").out);
  EXPECT_NEAR(variance / summarized("all", "covariance[log_ne,log_ne]"), 1, 1e-5);
  const double correlation = std::stod(succeed("awk 'NR == 14 {print $3}' ne.cov").out);
  EXPECT_NEAR(correlation, summarized("all", "correlation[log_ne,trait1]"), 1e-5);
}

TEST_F(BayesCodeCommands, GoFromAChainToTreesOfOmega) {
  succeed("nodeomega $DATA --df 2 --uniq_kappa -u 1 omega");
  const std::string trace = text("omega.trace");
  succeed("readnodeomega --newick --output trees omega && readnodeomega --cov --trace omega");
  EXPECT_EQ(text("omega.trace"), trace);
  EXPECT_THAT(header("omega.trace.tsv"),
              testing::MatchesRegex("logprior lnL blengthmean blengthvar PriorCovariance_0 Precision_0_0 "
                                    "PriorCovariance_1 Precision_1_0 Precision_1_1 .* PredictedDNDS statent rrent"));
  EXPECT_EQ(mean("omega.trace", "PriorCovariance_0"), mean("omega.trace", "PriorCovariance_1"));
  EXPECT_GT(tag("trees", "Omega", "sp01"), 0);

  const auto precision = [&](const char* place) { return mean("omega.trace", std::string("Precision_") + place); };
  const double variance = precision("1_1") / (precision("0_0") * precision("1_1") - std::pow(precision("1_0"), 2));
  EXPECT_NEAR(std::stod(succeed("sed -n 7p omega.cov").out) / variance, 1, 1e-3);
}

TEST_F(BayesCodeCommands, SimulateAnAlignmentFromEachPoint) {
  succeed("mkdir out && mutselomega $DATA --flatfitness --freeomega -u 5 out/flat");
  succeed("readmutselomega -b 3 --ppred out/flat");
  EXPECT_EQ(succeed("ls out/ppred*").out, "out/ppred_flat_0.ali\nout/ppred_flat_1.ali\n");
  EXPECT_THAT(text("out/ppred_flat_0.ali"),
              testing::MatchesRegex("16\t90\nsp01\t---[ACGT]{84}---\n(sp..\t[ACGT]{87}---\n){15}"));
  EXPECT_NE(text("out/ppred_flat_0.ali"), text("out/ppred_flat_1.ali"));
}

TEST_F(BayesCodeCommands, HoldWhatIsClamped) {
  // Half of the sites are neutral, and the others allow only lysine.
  std::string profiles = fmt::format("{}\n", fmt::join(kAminoAcidLetters, ","));
  for (int site = 0; site < kSites; ++site) {
    for (const char letter : kAminoAcidLetters) profiles += site % 2 == 0 || letter == 'K' ? "1," : "1e-7,";
    profiles.back() = '\n';
  }
  put_bytes(folder_ / "profiles.csv", profiles);
  succeed(
      "nodemutsel $DATA --profiles profiles.csv --clamp_pop_sizes --clamp_nuc_matrix --clamp_corr_matrix -u 1 held");
  // The 61 codons have 392 non-synonymous neighbours that are not stops, and lysine's have 7 each.
  EXPECT_NEAR(mean("held.trace", "PredictedDNDS"), 392.0 / (392 + 7 * 61), 1e-3);
  EXPECT_EQ(mean("held.trace", "BranchPopSizeMean"), 1);
  EXPECT_NEAR(mean("held.trace", "statent"), std::log(4), 1e-7);
  EXPECT_EQ(mean("held.trace", "Precision_1_1"), 1);
}

TEST_F(BayesCodeCommands, LoseNothingWhenStoppedKilledOrExtended) {
  const std::string start = "mutselomega --flatfitness --freeomega --omegancat 2 $DATA --seed 5 ";
  // In turn: stopped by the switch, killed with half a line in its trace, and extended in both ways.
  succeed(start + "-e 2 -u 3 cut && rm cut.run");
  EXPECT_THAT(
      succeed("mutselomega -u -1 cut & until test -s cut.run; do sleep 0.01; done; echo 0 >cut.run; wait $!").err,
      testing::HasSubstr("Stopped by cut.run"));
  EXPECT_EQ(shell("mutselomega cut & until grep -q 1 cut.run; do sleep 0.01; done; kill -9 $!; wait $!").status, 137);
  const std::size_t points = read_run(folder_ / "cut.chain").draws + 4;
  succeed(fmt::format("printf '\\n12' >>cut.trace; mutselomega -u {} cut", points - 2));
  succeed(fmt::format("sed -i '1c cut 2 {} {}' cut.param; mutselomega cut", points, points - 2));

  succeed(fmt::format("{} -u {} whole", start, 2 * points));
  succeed("readmutselomega -e 2 --trace whole");
  EXPECT_EQ(column("cut.trace", "lnL").size(), points);
  EXPECT_EQ(text("cut.trace"), text("whole.trace.tsv"));

  refuse(start + "-u 3 cut", "differs in: iterations_per_point");
  refuse("mutselomega --ncat 3 cut", "keeps its settings");
  succeed(start + "-u 3 --force cut");
  EXPECT_EQ(column("cut.trace", "lnL").size(), 3);
}

// A point is in memory twice while the file is written, at 8 bytes a number.
TEST_F(BayesCodeCommands, EndWhereThePointsWouldFillTheirRoom) {
  succeed(
      "mutselomega --ncat 2 $DATA -u 1 first && readmutselomega --ss first && head -29 first.siteprofiles >list.tsv");
  for (const std::string flags : {"--ncat 30", "--profiles list.tsv"}) {
    succeed("rm -f open.* ; mutselomega $DATA " + flags +
            " open & until test -s open.param; do sleep 0.01; done; echo 0 >open.run; wait $!");
    const double points = std::stod(succeed("head -1 open.param | cut -f3").out);
    const double numbers_in_profiles = (flags == "--ncat 30" ? 30 : 28) * kAminoAcids;
    EXPECT_THAT(points * numbers_in_profiles * 16, testing::AllOf(testing::Lt(500e6), testing::Gt(100e6))) << flags;
  }
}

TEST_F(BayesCodeCommands, RefuseByName) {
  for (const std::string flag : {"--polymorphism_aware", "--arithmetic", "--move_root_pop_size", "--precision 6"})
    refuse("nodemutsel $DATA " + flag + " run",
           flag.substr(0, flag.find(' ')) + ": error: CodonBayes does not support");
  refuse("mutselomega $DATA --omegacat 3 run", "did you mean '--omegancat'?");
  refuse("mutselomega $DATA --ncat=3 run", "put a space");
  refuse("mutselomega $DATA --ncat three run", "ncat cannot be 'three'");
  refuse("mutselomega $DATA run --until", "--until");
  refuse("mutselomega $DATA", "the chain has no name");
  refuse("mutselomega $DATA --omegancat 3 run", "add --freeomega");
  refuse("mutselomega $DATA --flatfitness --profiles traits.tsv run", "both flat and given");
  refuse("mutselomega $DATA --omegaarray traits.tsv run", "traits.tsv:1");
  refuse("mutselomega run", "there is no such chain");
  refuse("codonbayes-bayescode run", "readnodeomega");

  put_bytes(folder_ / "fossils.tsv", "NodeName\tAge\tLowerBound\tUpperBound\nRoot\t80\t70\tinf\n");
  refuse("nodeomega $DATA --fossils fossils.tsv run", "the root has no upper bound");
  succeed("sed 's/^((/(/; s/):0.1,(((sp09/,(((sp09/' gene.nwk >unrooted.nwk");
  refuse("nodeomega -a gene.ali -t unrooted.nwk run", "--outgroup");
  put_bytes(folder_ / "theirs.chain", "branchlength[0]\tbranchlength[1]\n0.1\t0.2");
  refuse("readmutselomega theirs", "a chain that BayesCode made");
  refuse("mutselomega $DATA theirs", "--force");
}

}  // namespace
}  // namespace codonbayes
