#include "support.hpp"

namespace codonbayes {
namespace {

/// Two sequences, a and b.
Inputs pair_of(const std::string& a, const std::string& b) {
  return {.alignment = ">a\n" + a + "\n>b\n" + b + "\n", .tree = "(a,b);"};
}

std::string refusal(const std::string& alignment) { return Inputs{.alignment = alignment}.refusal(); }

TEST(AlignmentFormats, AllGiveTheSameCodons) {
  for (const char* text :
       {"; old comment\n> ant first gene\naug aaa\n\nccc "
        "ggu\n>bee\nATGAAGCCAGGT>cow\nATG\u00A0AGA CCC GGA\n>dog\nATGAAATCCGGC\n\n(ant,bee,cow,dog);",
        ">ant\nATGAAACCCGGT\n>bee\n.....G..A...\n>cow\n....G......A\n>dog\n......T....C\n",
        "4 12\nant ATGAAACCCGGT\nbee\tATGAAGCCAGGT\ncow ATG AGA CCC GGA\ndog ATGAAATCCGGC",
        "4 12\nant       ATGAAA\nbee       ATGAAG\ncow       ATGAGA\ndog       ATGAAA\n\nCCCGGT 12\nCCAGGT 12\nCCCGGA "
        "12\nTCCGGC 12\n",
        "4 12\nant\nATGAAA\nCCCGGT\nbee\n.....G\n..A...\ncow\nATGAGA\nCCCGGA\ndog\nATGAAA\nTCCGGC\n// twelve letter\n",
        "4 12 I\nant\nbee\ncow\ndog\n1\nATGAAA\nATGAAG\nATGAGA\nATGAAA\n7\nCCCGGT\nCCAGGT\nCCCGGA\nTCCGGC\n",
        "4 12\nant ATGAAACCCGGT\nbee ATGAAGCCAGGT\ncow ATGAGACCCGGA\ndog ATGAAATCCGGC\n4 1\n(ant,bee,cow,dog);",
        "#NEXUS\n[a; [b]]begin data; dimensions ntax=4 nchar=12; format matchchar=: symbols=\"A C\"; matrix\n"
        "'ant' ATGAAA[x]CCCGGT bee :::::G::A:::\ncow\nATGAGA\nCCCGGA\ndog ATGAAA{T}CCGGC; end; begin x; y 5'end; end;",
        "#nexus\nbegin characters; dimensions nchar = 12; format interleave; matrix\n"
        "ant ATG AAA\nbee ATG AAG\ncow ATG AGA\ndog ATG AAA\n\nant CCCGGT\nbee CCAGGT\ncow CCCGGA\ndog TCCGGC\n;end;",
        "MUSCLE (3.8) multiple sequence alignment\n\nant ATGAAA 6\nbee ATGAAG 6\ncow ATGAGA 6\ndog ATGAAA 6\n    ****\n"
        "ant CCCGGT\nbee CCAGGT\ncow CCCGGA\ndog TCCGGC\n"}) {
    EXPECT_EQ(Inputs{.alignment = text}.read("alignment"), kFasta) << text;
  }
}

TEST(AlignmentFormats, NamesMayHoldSpaces) {
  for (const char* text : {">Homo sapie\nATG\n>Homo erect\nATA\n", "2 3\nHomo sapieATG\nHomo erectATA\n",
                           "2 3\nHomo sapie  ATG\nHomo erect  ATA\n"}) {
    EXPECT_EQ((Inputs{text, "(Homo_sapie,'Homo erect');"}.read("alignment")), ">Homo_sapie\nATG\n>Homo_erect\nATA\n");
  }
}

TEST(AlignmentFormats, NexusDeclaresItsOwnLetters) {
  const Inputs inputs{
      "#NEXUS begin data; dimensions nchar=6; format gap=. missing=0; matrix a ...GC0 b TA{C,T}(AG)CT; end;", "(a,b);"};
  EXPECT_EQ(inputs.read("alignment"), ">a\n---GCN\n>b\nTAYRCT\n");
}

TEST(AlignmentFormats, NoDataAreLeftUnread) {
  const std::string rows = "ant ATGAAACCCGGT\nbee ATGAAGCCAGGT\ncow ATGAGACCCGGA\ndog ATGAAATCCGGC\n";
  EXPECT_THAT(refusal("3 12\n" + rows), says("declares 3 sequences", "holds 4"));
  EXPECT_THAT(refusal("5 12\n" + rows), says("declares 5 sequences", "holds 4"));
  EXPECT_THAT(refusal("4 18\n" + rows), says("declares 18 nucleotides", "has 12"));
  EXPECT_THAT(refusal("4 12\n" + rows + "CCC\nCCC\nCCC\nCCC\n"), says("alignment:6:1", "go on past"));
  EXPECT_THAT(refusal("4 12\n" + rows + "4 12\n" + rows), says("second alignment"));
  EXPECT_THAT(refusal("#NEXUS begin data; dimensions ntax=5 nchar=12; matrix\n" + rows), says("NTAX is 5", "holds 4"));
  EXPECT_THAT(refusal("#NEXUS begin data; dimensions nchar=12; matrix\nant ATG\nbee ATGAAGCCAGGT;"),
              says("'ant' has 3"));
  EXPECT_THAT(refusal("CLUSTAL\nant ATG\nant ATG\n"), says("duplicate name 'ant'"));
}

TEST(AlignmentFormats, PhylipWithTwoReadingsIsRefused) {
  EXPECT_THAT(refusal("2 6\nA CC\nC GGG\nG TTT\nT AA\n"), says("two PHYLIP layouts"));
}

TEST(AlignmentFormats, OtherContentIsNamed) {
  EXPECT_THAT(refusal(" \n"), says("empty"));
  EXPECT_THAT(refusal(kNewick), says("looks like a tree"));
  EXPECT_THAT(pair_of("MEFILPQ", "MEFILPK").refusal(), says("amino-acid"));
  EXPECT_THAT(refusal(">ant\nATG\n"), says("1 sequence"));
  EXPECT_THAT(refusal(">caf\xE9\nATG\n>b\nATG\n"), says("not UTF-8"));
}

TEST(Codons, AmbiguitiesAreSetsOfSenseCodons) {
  const Inputs inputs = pair_of("TANTGRGC?NNN", "TAYTGGGCX~~~");
  EXPECT_EQ(inputs.read("alignment"), ">a\nTAYTGGGCNNNN\n>b\nTAYTGGGCN---\n");
  EXPECT_EQ(inputs.load().alignment.ambiguities.size(), 2U);
  EXPECT_EQ(inputs.notices(), "");
}

TEST(Codons, PartGapsAndFrameshiftsAreMissing) {
  const Inputs inputs = pair_of("TG-!!AATG", "ATGATGATG");
  EXPECT_EQ(inputs.read("alignment"), ">a\nNNNNNNATG\n>b\nATGATGATG\n");
  EXPECT_THAT(inputs.notices(), says("2 codons with a partial gap", "in a."));
}

TEST(Codons, DotsThatCouldBeGapsOrMatchesAreRefused) {
  EXPECT_EQ(pair_of("...AAA", "ATG...").read("alignment"), ">a\n---AAA\n>b\nATG---\n");
  EXPECT_THAT(pair_of("ATGAAA", "ATG...").refusal(), says("alignment:4:4", "could be a gap"));
}

TEST(Codons, TerminalStopsAreRemoved) {
  EXPECT_EQ(pair_of("ATGAAATAA", "ATGTGA---").read("alignment"), ">a\nATGAAA\n>b\nATG---\n");
  EXPECT_EQ(pair_of("ATGTAA", "ATGAAA").read("alignment"), ">a\nATG---\n>b\nATGAAA\n");
  EXPECT_EQ(pair_of("ATG---", "ATG---").load().alignment.sites, 2U);
  EXPECT_THAT(pair_of("TAA", "TAG").refusal(), says("nothing but a stop"));
}

TEST(Codons, AnInnerStopNamesTheCodeThatExplainsIt) {
  Inputs inputs = pair_of("ATG\nAAATGACCC", "ATGAAATGGAGA");
  EXPECT_THAT(inputs.refusal(), says("alignment:3:4", "codon 3 of 'a' is TGA", "--genetic-code 2", "--mask-stops"));
  EXPECT_THAT(pair_of("AGATGACCC", "ATGAAATGG").refusal(), says("--genetic-code 3"));  // AGA is a stop in code 2.
  inputs.mask_stops = true;
  EXPECT_EQ(inputs.read("alignment"), ">a\nATGAAANNNCCC\n>b\nATGAAATGGAGA\n");
  EXPECT_THAT(inputs.notices(), says("1 codon with an inner stop"));
  inputs.genetic_code = 7;
  EXPECT_THAT(inputs.refusal(), says("no NCBI genetic code 7"));
}

/// Four sequences of `sites` codons, with TGA at each given pair of row and site.
Inputs with_stops(std::size_t sites, const std::vector<std::pair<int, int>>& stops) {
  std::vector rows(4, std::string(3 * sites, 'C'));
  for (const auto& [row, site] : stops) rows[row].replace(3 * static_cast<std::size_t>(site), 3, "TGA");
  return {">ant\n" + rows[0] + "\n>bee\n" + rows[1] + "\n>cow\n" + rows[2] + "\n>dog\n" + rows[3]};
}

TEST(Codons, IsolatedStopsInALargeAlignmentAreMissing) {
  const Inputs inputs = with_stops(2500, {{1, 6}, {3, 9}});
  EXPECT_THAT(inputs.notices(), says("codon 7 of 'bee' (TGA)", "codon 10 of 'dog' (TGA)"));
  const Alignment alignment = inputs.load().alignment;
  EXPECT_EQ(alignment.at(1, 6), kMissing);
  EXPECT_EQ(std::ranges::count(alignment.symbols, kMissing), 2);
}

TEST(Codons, StopsThatAreFrequentOrShareARowOrAColumnAreRefused) {
  for (Inputs inputs : {with_stops(2499, {{1, 6}, {3, 9}}), with_stops(2500, {{1, 6}, {1, 9}}),
                        with_stops(2500, {{1, 6}, {3, 6}}), with_stops(1249, {{1, 6}})}) {
    EXPECT_THAT(inputs.refusal(), says("codon 7 of 'bee' is TGA", "--mask-stops"));
    EXPECT_THAT(inputs.refusal(), testing::Not(says("--genetic-code")));
    inputs.mask_stops = true;
    EXPECT_EQ(inputs.load().alignment.at(1, 6), kMissing);
  }
}

TEST(Codons, LengthsMustAgreeAndBeWholeCodons) {
  EXPECT_THAT(pair_of("ATGA", "ATGA").refusal(), says("4 nucleotides", "multiple of 3"));
  EXPECT_THAT(refusal(">ant\nATG\n>bee\nATGAAA\n>cow\nATGAAA\n>dog\n"), says("'ant' has 3", "'dog' has no sequence"));
}

}  // namespace
}  // namespace codonbayes
