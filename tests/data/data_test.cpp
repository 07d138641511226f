#include <gtest/gtest.h>

#include <bit>

#include "codonbayes/data/dataset.hpp"
#include "codonbayes/data/text.hpp"

namespace codonbayes {
namespace {

int codon(std::string_view letters) {
  std::size_t index = 0;
  for (const char letter : letters) index = 4 * index + kNucleotideLetters.find(letter);
  return static_cast<int>(index);
}

char translate(int code_number, std::string_view letters) {
  const GeneticCode code = GeneticCode::from_ncbi(code_number).value();
  return code.is_stop(codon(letters)) ? '*' : kAminoAcidLetters[code.amino_acid(codon(letters))];
}

TEST(GeneticCode, TranslatesKnownCodons) {
  EXPECT_EQ(translate(1, "ATG"), 'M');
  EXPECT_EQ(translate(1, "GAC"), 'D');
  EXPECT_EQ(translate(1, "TGA"), '*');
  EXPECT_EQ(translate(2, "TGA"), 'W');
  EXPECT_EQ(translate(2, "AGA"), '*');
  EXPECT_EQ(translate(3, "CTT"), 'T');
  EXPECT_EQ(translate(12, "CTG"), 'S');
  EXPECT_EQ(translate(22, "TCA"), '*');
  EXPECT_EQ(translate(33, "AGG"), 'K');
}

TEST(GeneticCode, HasEveryNcbiTable) {
  EXPECT_EQ(GeneticCode::all().size(), 27U);
  EXPECT_FALSE(GeneticCode::from_ncbi(7));
  EXPECT_EQ(std::popcount(GeneticCode().sense_codons()), 61);
  EXPECT_EQ(std::popcount(GeneticCode::from_ncbi(2).value().sense_codons()), 60);
  EXPECT_EQ(std::popcount(GeneticCode::from_ncbi(28).value().sense_codons()), 64);
}

TEST(Alignment, WritesMissingAndAmbiguousCodons) {
  Alignment alignment = Alignment::all_missing({"a b"}, 3);
  alignment.ambiguities = {CodonSet{1} << codon("TAC") | CodonSet{1} << codon("TAT")};
  alignment.at(0, 0) = static_cast<Symbol>(codon("ATG"));
  alignment.at(0, 2) = kMissing + 1;
  EXPECT_EQ(to_fasta(alignment, GeneticCode()), ">a_b\nATG---TAY\n");
}

TEST(Tree, MergesRootBranchesAtTheFirstInnerChild) {
  const Tree inner_first{{{-1, "r"}, {0, "x", 1, 1}, {1, "a", 2}, {1, "b", 3}, {0, "y", 4}, {4, "c", 5}, {4, "d", 6}}};
  EXPECT_EQ(to_newick(inner_first), "((a:2,b:3)x#1:1,(c:5,d:6)y:4)r;");
  EXPECT_EQ(to_newick(merge_root_branches(inner_first)), "(a:2,b:3,(c:5,d:6)y#1:5)x;");

  const Tree tip_first{{{-1, "r"}, {0, "a", 1}, {0, "x", 2}, {2, "b", 3}, {2, "y", 4}, {4, "c", 5}, {4, "d", 6}}};
  const Tree merged = merge_root_branches(tip_first);
  EXPECT_EQ(to_newick(merged), "(a:3,b:3,(c:5,d:6)y:4)x;");
  EXPECT_EQ(merge_root_branches(merged), merged);

  const Tree pair{{{-1, "r"}, {0, "a", 1}, {0, "b", 2}}};
  EXPECT_EQ(merge_root_branches(pair), pair);
}

TEST(Tree, FindsSubtreesAndSpanningTips) {
  const Tree tree{{{-1}, {0}, {1, "a"}, {1, "b"}, {0, "c"}}};
  EXPECT_EQ(tree.subtree_ends(), (std::vector{5, 4, 3, 4, 5}));
  EXPECT_EQ(spanning_tips(tree), (std::vector<std::pair<int, int>>{{2, 4}, {2, 3}, {2, 2}, {3, 3}, {4, 4}}));
  EXPECT_FALSE(tree.has_lengths());
}

TEST(Tree, WritesAnnotationsAndQuotedNames) {
  const Tree tree{{{-1}, {0, "it's", 0.1, 1}, {0, "b[1]", 1e-7}}};
  const std::vector<std::string> annotations = {"age=1", "", "range={0,1}"};
  EXPECT_EQ(to_annotated_newick(tree, annotations), "('it''s':0.1,'b[1]'[&range={0,1}]:1e-07)[&age=1];");
}

TEST(Text, StaysOneInertCell) {
  EXPECT_EQ(tsv_cell("Homo_sapiens-2"), "Homo_sapiens-2");
  EXPECT_EQ(tsv_cell("a\t\"b\"\n"), "\"a\t\"\"b\"\"\n\"");
  EXPECT_EQ(tsv_cell("=1+1"), "\"'=1+1\"");
  EXPECT_EQ(tsv_cell(" @x"), "\"' @x\"");
  EXPECT_EQ(tsv_cell(""), "");
}

}  // namespace
}  // namespace codonbayes
