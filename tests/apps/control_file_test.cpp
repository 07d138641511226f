#include <gmock/gmock.h>

#include <algorithm>

#include "in_shell.hpp"

namespace codonbayes {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

class PamlControl : public InShell {
 protected:
  void SetUp() override {
    const std::string rows = "a  ATGGCTGGACCCAAA\nb  ATGGCCGGACCCAGA\nc  ATGGCTGGTCCA---\nd  ACGGCTGGTCCAAAA\n";
    put_bytes(folder_ / "s", "4 15\n" + rows);
    put_bytes(folder_ / "genes", "4 15 GC\n>\n" + rows);
    put_bytes(folder_ / "t", "4 1\n((1,2) #1,3,4);\n");
    put_bytes(folder_ / "two", "((1,2) #1,3 #2,4);\n((1,3) #2,2 #1,4);\n");
  }

  /// The settings have semicolons for line ends.
  void write(std::string settings) const {
    std::ranges::replace(settings, ';', '\n');
    put_bytes(folder_ / "x.ctl", "seqfile = s\ntreefile = t\n" + settings + '\n');
  }
};

TEST_F(PamlControl, PrintsTheEquivalentCommand) {
  const std::string codons = "seqtype = 1;CodonFreq = 2;";
  const std::vector<std::pair<std::string, std::string>> cases{
      {codons + "NSsites = 0 1 2 7 8 * five;ncatG = 3;icode = 6;cleandata = 1;noisy = 9;method = 1;omega = 3",
       "fit s t --model m0,m1a,m2a,m7,m8 --frequencies f3x4 --genetic-code 9 --complete-sites"},
      {codons + "NSsites = 8;ncatG = 10;fix_omega = 1;omega = 1", "fit s t --model m8a --frequencies f3x4"},
      {codons + "model = 2;NSsites = 2;fix_omega = 1;omega = 1.",
       "fit s t --model branch-site-a-null --frequencies f3x4"},
      {codons + "model = 2;NSsites = 2;omega = 1;RateAncestor = 1",
       "fit s t --model branch-site-a --frequencies f3x4 --ancestors"},
      {codons + "model = 2;fix_omega = 1;omega = .5;treefile = two",
       "fit s two --model branch --set omega_foreground2=0.5 --frequencies f3x4 --compare-trees"},
      {codons + "model = 3;NSsites = 2;fix_blength = 2", "fit s t --model clade-c --frequencies f3x4 --fixed-lengths"},
      {"seqtype=1;codonfreq=5;fix_kappa=1;kappa=2.5",
       "fit s t --model m0 --frequencies f3x4 --rate-form mg --set kappa=2.5"},
      {"seqtype = 1;CodonFreq = 7;estFreq = 1;hkyREV = 1",
       "fit s t --model fmutsel --fitness estimated --nucleotide-model gtr"},
      {"seqtype = 3;icode = 1;model = 3;aaRatefile = dat/wag.dat;fix_alpha = 0;alpha = 2",
       "fit s t --model wag --state-frequencies observed --genetic-code 2 --gamma 4"},
      {"seqtype = 2;model = 2;aaRatefile = two", "fit s t --model aa-matrix --matrix two"},
      {"model = 7;fix_kappa = 1;alpha = 0.5;ncatG = 5;nhomo = 1;clock = 1;Mgene = 4",
       "fit s t --model gtr --state-frequencies estimated --gamma 5 --set alpha=0.5 --clock global"},
      {"seqfile = genes;model = 4;Mgene = 3;fix_alpha = 0;alpha = 1;Malpha = 1",
       "fit genes t --model hky85 --gamma 4 --separate rates,exchangeabilities,gamma"}};
  for (const auto& [settings, command] : cases) {
    write(settings);
    EXPECT_EQ(succeed("codonbayes fit --ctl x.ctl --dry-run").out, "codonbayes " + command + " -o x.codonbayes\n");
  }
  write(codons + "runmode = -2;outfile = mlc;fix_omega = 1;omega = 1");
  EXPECT_EQ(succeed("codonbayes fit --ctl=x.ctl").out,
            "codonbayes pairwise s --methods ng86,ml --complete-sites --frequencies f3x4 --fix-omega 1 "
            "-o mlc.codonbayes.tsv\n");
  EXPECT_THAT(bytes_of(folder_ / "mlc.codonbayes.tsv"), HasSubstr("c\td\tml"));
}

TEST_F(PamlControl, FixesOmegaInTheLastGeneAloneUnlessTheGenesAreAnalysedApart) {
  put_bytes(folder_ / "genes", "4 15 G\nG 2 2 3" + bytes_of(folder_ / "s").substr(4));
  const std::string settings = "seqfile = genes;seqtype = 1;icode = 1;fix_omega = 1;omega = 0.2;Mgene = ";
  for (const auto& [kind, fixed] :
       {std::pair{"1", "omega=0.2"}, {"2", "omega=0.2"}, {"3", "'omega[gene2]=0.2'"}, {"4", "'omega[gene2]=0.2'"}}) {
    write(settings + kind);
    EXPECT_THAT(succeed("codonbayes fit --ctl x.ctl --dry-run").out, HasSubstr(std::string("--set ") + fixed));
  }
  succeed("codonbayes fit --ctl x.ctl -o out");
  EXPECT_THAT(bytes_of(folder_ / "out/fits.tsv"),
              AllOf(HasSubstr("omega[gene2]\t0.2\t"), testing::Not(HasSubstr("omega[gene1]\t0.2\t"))));
  write(settings + "3;model = 2;NSsites = 2");
  refuse("codonbayes fit --ctl x.ctl", "fix_omega = '1'");
}

TEST_F(PamlControl, ThePrintedCommandGivesTheSameResultsInAShell) {
  std::filesystem::create_directory(folder_ / "my genes");
  std::filesystem::rename(folder_ / "s", folder_ / "my genes/it's $x;#1");
  put_bytes(folder_ / "my genes/codeml.ctl",
            "* A note\r\n  seqfile = it's $x;#1  * the data\r\ntreefile = t\r\noutfile = -out\r\nseqtype = 1\r\n");
  const std::string out = succeed("codonbayes fit --ctl 'my genes/codeml.ctl' --threads 1").out;
  ASSERT_THAT(out, StartsWith("codonbayes fit 'my genes/it'\\''s $x;#1' t "));
  const std::string fits = bytes_of(folder_ / "-out.codonbayes/fits.tsv");
  EXPECT_THAT(fits, HasSubstr("m0\tlnL"));
  std::filesystem::remove_all(folder_ / "-out.codonbayes");
  succeed(out.substr(0, out.find('\n')));
  EXPECT_EQ(bytes_of(folder_ / "-out.codonbayes/fits.tsv"), fits);
}

TEST_F(PamlControl, TakesAgesInTheTreeAsKnownOnlyForAFit) {
  put_bytes(folder_ / "t", "((1,2) @0.25,(3,4)) @2;\n");
  write("model = 0;clock = 1");
  succeed("codonbayes fit --ctl x.ctl -o out");
  EXPECT_THAT(bytes_of(folder_ / "out/jc69/nodes.tsv"), AllOf(HasSubstr("a\td\t2\t"), HasSubstr("a\tb\t0.25\t")));
  refuse("codonbayes run s t --model jc69 --clock global -o run.h5", "exact age");
  put_bytes(folder_ / "t", "((1,2) @0.25,(3,4));\n((1,3),(2,4));\n");
  EXPECT_THAT(shell("codonbayes fit --ctl x.ctl").err, HasSubstr("nodes of one tree"));
}

TEST_F(PamlControl, RefusesByNameWhatItCannotHonour) {
  for (const std::string settings : {"runmode = 2",
                                     "ndata = 3",
                                     "clock = 5",
                                     "TipDate = 1 100",
                                     "nhomo = 3",
                                     "nparK = 1",
                                     "model = 8",
                                     "model = 4.5",
                                     "fix_blength = 3",
                                     "bootstrap = 100",
                                     "alpha = 1;fix_rho = 0",
                                     "seqtype = 1;aaDist = 7",
                                     "seqtype = 1;NSsites = 0 5",
                                     "seqtype = 1;NSsites = 7;ncatG = 8",
                                     "seqtype = 1;fix_alpha = 0",
                                     "seqtype = 1;icode = 11",
                                     "seqtype = 1;model = 2;NSsites = 3",
                                     "seqtype = 1;CodonFreq = 7;NSsites = 0 2",
                                     "seqtype = 1;CodonFreq = 2;estFreq = 1",
                                     "seqtype = 2;model = 6",
                                     "seqtype = 2;runmode = -2",
                                     "weighting = 1"}) {
    write(settings);
    const std::string last = settings.substr(settings.rfind(';') + 1);
    refuse("codonbayes fit --ctl x.ctl", last.substr(0, last.find('=')) + "= '");
  }
  write("kapa = 2;omega = 0,5;NSsites = 1,2;what is this");
  EXPECT_THAT(shell("codonbayes fit --ctl x.ctl").err,
              AllOf(HasSubstr("x.ctl:3"), HasSubstr("did you mean kappa"), HasSubstr("omega cannot be '0,5'"),
                    HasSubstr("NSsites cannot be"), HasSubstr("is not a setting")));
  write("seqfile = absent");
  refuse("codonbayes fit --ctl x.ctl", "there is no seqfile 'absent'");
  write("usedata = 1");
  refuse("codonbayes fit --ctl x.ctl", "mcmctree");
}

}  // namespace
}  // namespace codonbayes
