#include <fmt/format.h>

#include <numeric>

#include "support.hpp"

namespace codonbayes {
namespace {

std::string traits_refusal(const std::string& table) { return Inputs{.traits = table}.refusal(); }

TEST(Traits, AllWaysOfSavingAgree) {
  for (const char* text :
       {"Taxon\tmass\tlife\nant\t-1.5\t2\nbee\tNA\t3\ncow\t4.25\n",
        "Table 2, second draft\nRows,3\n\n\"\",\"Taxon\",\"mass\",\"life\"\n1, \"cow\" "
        ",4.25,\n2,bee,?,3\n3,ant,-1.5,2\n4,elk,1,1\n,,,\n",
        "sep=;\nTaxon;mass;life;\n;log kg;log years\nant;\xE2\x88\x92"
        "1,5;2;\nbee;;3;\ncow\xC2\xA0;4,25;#N/A;\n",
        "Made in 2020 by us\nTaxon   mass  life\n# logarithms only\n  ant  -1,5  2 \nbee\tNaN\t\t3\ncow     4,25  -",
        "```\nTaxon\tmass\tsource\tlife\nant\t-1,5\tBook 2\t2.0\nbee\t\t\t3\ncow\t4.25\tsame\n```\n",
        "mass,life,empty,Taxon\n\"-1,5\",2,,ant\n,3,,bee\n\"4,25\",,,cow\n"}) {
    EXPECT_EQ(Inputs{.traits = text}.read("traits"),
              "TaxonName\tmass\tlife\nant\t-1.5\t2\nbee\tnan\t3\ncow\t4.25\tnan\ndog\tnan\tnan\n")
        << text;
  }
}

TEST(Traits, QuotedCellsMayHoldAnything) {
  const Inputs inputs{.traits = "Taxon,\"a \"\"b\"\",\nc\",5\" wing\nant,1,2\n"};
  const Dataset data = inputs.load();
  EXPECT_EQ(data.traits.at(0).name, "a \"b\", c");
  EXPECT_EQ(data.traits.at(1).name, "5\" wing");
  EXPECT_THAT(inputs.notices(), says("no row: bee, cow, dog"));
}

TEST(Traits, DoubtfulCellsAreRefused) {
  EXPECT_THAT(traits_refusal("t,mass\nant,7kg\nbee,inf\nant,1\ncow,1,5\n,3\n"),
              says("traits:2:5", "'mass' of 'ant' is '7kg'", "infinite", "duplicate row for 'ant'", "'cow' has 3 cells",
                   "no taxon"));
  EXPECT_THAT(traits_refusal("t\tmass\nant\t1,234\n"), says("decimals or thousands"));
  EXPECT_THAT(traits_refusal("t;mass\nant;1,5\nbee;1.234\n"), says("other numbers have a point"));
  EXPECT_THAT(traits_refusal("t mass life\nant 1\n"), says("write NA"));
  EXPECT_THAT(traits_refusal("t,mass\nAnt,1\nbee,1\n"), says("'ant' has no row", "'Ant'"));
  EXPECT_THAT(traits_refusal("t,mass,mass\nant,1,2\n"), says("duplicate column"));
  EXPECT_THAT(traits_refusal("ant,1\nbee,2\n"), says("no header"));
  EXPECT_THAT(traits_refusal("t,mass\nelk,1\n"), says("no value for any taxon"));
}

constexpr const char* kPairs = "Taxon1,Taxon2,LowerBound,UpperBound\n";

std::string calibrations_refusal(const std::string& rows) { return Inputs{.calibrations = kPairs + rows}.refusal(); }

TEST(Calibrations, BothLayoutsFindTheirNodes) {
  const std::vector<Calibration> expected = {{.node = 0, .upper = 9}, {.node = 4, .lower = 2, .upper = 3}};
  for (const char* text :
       {"upper bound,lower bound,taxon 1,taxon 2,Source\n3,1,dog,cow,a book\n9,,cow,ant\ninf,2,cow,dog\n",
        "NodeName Age LowerBound UpperBound\nbig 2.5 2 3\nRoot 4.5 0 9\n"}) {
    EXPECT_EQ((Inputs{.tree = "((ant,bee),(cow,dog)big)top;", .calibrations = text}.load().calibrations), expected)
        << text;
  }
}

TEST(Calibrations, FollowTheirNodesThroughPruning) {
  const Inputs inputs{.tree = "(((ant,elk),bee),((cow,yak),dog));",
                      .calibrations = kPairs + std::string("ant,elk,1,2\nyak,dog,3,4\n")};
  EXPECT_EQ(inputs.load().calibrations, (std::vector<Calibration>{{4, 3, 4}}));
  EXPECT_THAT(inputs.notices(), says("pruning removed: the ancestor of 'ant' and 'elk'"));
}

TEST(Calibrations, ContradictionsNameBothRows) {
  EXPECT_THAT(calibrations_refusal("ant,dog,0,5\nant,bee,7,inf\n"),
              says("calibrations:3", "'ant' and 'bee' is at least 7", "line 2", "'ant' and 'dog'", "at most 5"));
  EXPECT_THAT(calibrations_refusal("ant,dog,1,2\nbee,cow,3,4\n"), says("the same node"));
  EXPECT_THAT(calibrations_refusal("ant,bee,4,3\nant,ant,1,2\nant,dogs,1,2\ncow,dog,-1,2\n"),
              says("above its upper bound", "both taxa", "nearest name is 'dog'", "not ages"));
  EXPECT_THAT(Inputs{.calibrations = "Node,Lower,Uper\nRoot,1,2\n"}.refusal(), says("unknown column 'Uper'"));
  EXPECT_THAT(Inputs{.calibrations = "Node,Lower,Upper,UpperTail\nRoot,1,2,2.5\n"}.refusal(),
              says("a tail of 'Root' is 2.5"));
}

/// One site, with values for Y to A: the columns are in reverse order.
Inputs one_profile(const std::string& header_start, const std::string& prefix, const std::string& row_start,
                   std::vector<double> values) {
  values.resize(kAminoAcids, 0.0);
  std::string header = header_start;
  for (const char letter : std::string_view("YWVTSRQPNMLKIHGFEDCA")) header += ' ' + prefix + letter;
  return {">a\nATG\n>b\nATG\n", "(a,b);", fmt::format("{}\n{} {}\n", header, row_start, fmt::join(values, " "))};
}

TEST(Profiles, AreMatchedByNameNormalisedAndFloored) {
  for (const Inputs& inputs :
       {one_profile("site", "", "1", {3, 1}), one_profile("# POSITION WT SITE_ENTROPY", "PI_", "1 M 0.8", {3, 1})}) {
    const Profile profile = inputs.load().profiles.at(0);
    EXPECT_NEAR(profile[19], 0.75, 1e-10);
    EXPECT_NEAR(profile[18], 0.25, 1e-10);
    EXPECT_NEAR(profile[0], 1e-12, 1e-22);
    EXPECT_NEAR(std::accumulate(profile.begin(), profile.end(), 0.0), 1, 1e-14);
    EXPECT_THAT(inputs.notices(), says("18 values", "1e-12"));
  }
}

TEST(Profiles, ValuesAtTheFloorAreUsedAsGiven) {
  std::vector<double> values(kAminoAcids, 1e-12);
  values[0] = 1;
  const Inputs inputs = one_profile("site", "", "1", values);
  EXPECT_EQ(inputs.notices(), "");
  EXPECT_NEAR(inputs.load().profiles.at(0)[0], 1e-12, 1e-22);
}

TEST(Profiles, MustCoverEachSiteWithValues) {
  EXPECT_THAT(one_profile("site", "", "2", {1}).refusal(), says("site 2 is not one of 1 to 1"));
  EXPECT_THAT(one_profile("site", "", "1", {1, -1, NAN}).refusal(),
              says("W at site 1 is -1", "V at site 1 is missing"));
  EXPECT_THAT(one_profile("site", "", "1", {}).refusal(), says("every preference"));
  EXPECT_THAT(Inputs{.profiles = one_profile("site", "", "1", {1}).profiles}.refusal(), says("for 1 site", "has 4"));
  EXPECT_THAT(Inputs{.profiles = "A,C,D,E,F,G,H,I,K,L,M,N,P,Q,R,S,T,V\n1\n"}.refusal(), says("no column for W, Y"));
}

}  // namespace
}  // namespace codonbayes
