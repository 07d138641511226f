#include "codonbayes/data/reference.hpp"

#include "codonbayes/input/find_taxon.hpp"
#include "support.hpp"

namespace codonbayes {
namespace {

std::string cells_of(const Dataset& data, std::string_view taxon) {
  std::string text;
  for (const auto& residue : reference_of(data.alignment, data.code, find_taxon(data.alignment, taxon, {}))) {
    text += reference_cells(residue) + ';';
  }
  return text;
}

TEST(Reference, CountsUnknownCodonsButNotGapsOrTheLastStop) {
  Inputs inputs{.alignment = ">a\nAAAAAAAAAAAAAAAAAAAAAAAANNNTAA\n>b_c\n---ATGNNN---GCNRAATGATGGTAA---\n",
                .tree = "(a,b_c);"};
  inputs.mask_stops = true;
  const Dataset data = inputs.load();
  EXPECT_EQ(cells_of(data, "b c"), "\t\t;\t1\tM;\t2\tX;\t\t;\t3\tA;\t4\tX;\t5\tX;\t6\tW;\t\t;");
  EXPECT_THAT(cells_of(data, "a"), testing::EndsWith("\t8\tK;\t9\tX;"));
  EXPECT_EQ(from_texts(to_texts(data)).alignment, data.alignment);
}

TEST(Reference, TranslatesByTheGeneticCode) {
  Inputs inputs{.alignment = ">a\nTGAATA\n>b\nAAAAAA\n", .tree = "(a,b);"};
  inputs.genetic_code = 2;
  EXPECT_EQ(cells_of(inputs.load(), "a"), "\t1\tW;\t2\tM;");
}

TEST(Reference, AnUnknownTaxonGetsTheNearestName) {
  EXPECT_THAT([] { cells_of(Inputs{}.load(), "Bee"); },
              testing::ThrowsMessage<InputError>(says("no sequence named 'Bee'", "'bee'")));
}

}  // namespace
}  // namespace codonbayes
