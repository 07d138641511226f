#include <fmt/core.h>
#include <unistd.h>
#include <zlib.h>

#include <fstream>

#include "codonbayes/input/describe.hpp"
#include "codonbayes/input/limits.hpp"
#include "codonbayes/input/text_file.hpp"
#include "support.hpp"

namespace codonbayes {
namespace {

class OnDisk : public testing::Test {
 public:
  ~OnDisk() override { std::filesystem::remove(path); }

  void write(const std::string& text) const { std::ofstream(path, std::ios::binary) << text; }
  void write_gzip(const std::string& text, std::size_t times = 1) const {
    gzFile file = gzopen(path.c_str(), "wb");
    for (std::size_t i = 0; i < times; ++i) gzwrite(file, text.data(), static_cast<unsigned>(text.size()));
    gzclose(file);
  }
  [[nodiscard]] std::string refusal() const {
    return refusal_of([this] { std::ignore = read_text_file(path); });
  }

  std::filesystem::path path = std::filesystem::temp_directory_path() / fmt::format("codonbayes-input-{}", getpid());
};

TEST_F(OnDisk, TextLosesItsGzipMarkAndCarriageReturns) {
  const std::string saved = "\xEF\xBB\xBFone\r\ntwo\rthree\n\r";
  write(saved);
  EXPECT_EQ(read_text_file(path), "one\ntwo\nthree\n\n");
  write_gzip(saved);
  EXPECT_EQ(read_text_file(path), "one\ntwo\nthree\n\n");
}

TEST_F(OnDisk, UnreadableFilesAreRefused) {
  EXPECT_THAT(refusal(), says(path.string(), "No such file"));
  write({"\xFF\xFE>\0a\0", 6});
  EXPECT_THAT(refusal(), says("UTF-16"));
  write_gzip(kFasta);
  std::filesystem::resize_file(path, std::filesystem::file_size(path) - 3);
  EXPECT_THAT(refusal(), says("gzip", "cut short"));
  EXPECT_THAT(refusal_of([this] { std::ignore = read_text_file(path.parent_path()); }), says("directory"));
}

TEST_F(OnDisk, OversizedFilesAreRefused) {
  write_gzip(std::string(1 << 20, 'A'), (kFreeExpansionBytes >> 20) + 1);
  EXPECT_THAT(refusal(), says("expand past the limit"));
  write(kFasta);
  std::filesystem::resize_file(path, kMaxFileBytes + 1);  // Sparse.
  EXPECT_THAT(refusal(), says("limit of 2 GiB"));
}

TEST_F(OnDisk, ATreeAloneGivesMissingCodons) {
  write(kNewick);
  Notices notices;
  const Dataset data = load_tree_alone({.tree = path}, 5, notices);
  EXPECT_EQ(data.alignment, Alignment::all_missing({"ant", "bee", "cow", "dog"}, 5));
  EXPECT_EQ(data.tree, Inputs{}.load().tree);
  for (const auto sites : {std::optional<std::size_t>(), std::optional<std::size_t>(0), std::optional(kMaxFileBytes)}) {
    EXPECT_THAT(refusal_of([&] { std::ignore = load_tree_alone({.tree = path}, sites, notices); }),
                says("--sites: error"));
  }
}

TEST(Load, ListsTheFaultsOfAllFiles) {
  const Inputs inputs{.alignment = ">ant\nATGTAAATG\n>bee\nATGJAAATG\n>cow\nATGAAAATG\n",
                      .tree = "(ant:-1,bee:1,cows:1);",
                      .profiles = "x\n",
                      .traits = "t,mass\nant,big\n",
                      .calibrations = "Node,Lower,Upper\nRoot,2,1\n"};
  EXPECT_THAT(inputs.refusal(), says("alignment:2:4", "alignment:4:4", "negative", "'cows'", "profiles: error",
                                     "traits:2:5", "calibrations:2:1"));
}

TEST(Load, ChecksTablesWhenTheOtherFilesAreUnreadable) {
  const Inputs inputs{.alignment = "?",
                      .tree = "(",
                      .traits = "t,mass\nant,1\nbee,big\n",
                      .calibrations = "Node,Lower,Upper\nRoot,2,1\n"};
  EXPECT_THAT(inputs.refusal(), says("alignment:1:1", "tree:1:2", "traits:3:5", "calibrations:2:1"));
}

Inputs ladder(std::size_t taxa) {
  Inputs inputs{">t0\nATG\n", std::string(taxa - 1, '(') + "t0:1"};
  for (std::size_t taxon = 1; taxon < taxa; ++taxon) {
    inputs.alignment += fmt::format(">t{}\nATG\n", taxon);
    inputs.tree += fmt::format(",t{}:1):1", taxon);
  }
  return inputs;
}

TEST(Limits, TheDeepestLadderIsReadAndWritten) {
  const Dataset data = ladder(kMaxTaxa).load();
  EXPECT_EQ(data.tree.nodes.size(), 2 * kMaxTaxa - 1);
  EXPECT_TRUE(from_texts(to_texts(data)).tree == data.tree);
  EXPECT_EQ(merge_root_branches(data.tree).size(), data.tree.size() - 1);
}

TEST(Limits, TheDeepestLadderIsRootedAtItsFarEnd) {
  Inputs inputs = ladder(kMaxTaxa);
  inputs.outgroup = {"t0"};
  const Tree tree = inputs.load().tree;
  EXPECT_EQ(tree.nodes.size(), 2 * kMaxTaxa - 1);
  EXPECT_EQ(tree.nodes[1].name, "t0");
}

TEST(Limits, AreNamedWhenPassed) {
  EXPECT_THAT(ladder(kMaxTaxa + 1).refusal(), says("more than 100000 sequences", "more than 100000 tips"));
  EXPECT_THAT(Inputs{.tree = std::string(kMaxNodes + 1, '(')}.refusal(), says("nested parentheses"));
  EXPECT_THAT(Inputs{.alignment = '>' + std::string(kMaxNameBytes + 1, 'a')}.refusal(), says("bytes in a name"));
  EXPECT_THAT(Inputs{.traits = std::string(kMaxTableCells + 1, ',')}.refusal(), says("cells in the table"));
  EXPECT_THAT(Inputs{.alignment = ladder(kMaxFaultsShown + 5).alignment}.refusal(), says("5 more faults not shown"));
}

TEST(Describe, SaysWhatWasRead) {
  const Inputs inputs{.alignment = ">ant\nATG---\n>bee\nATGGCN\n>cow\nATGAAA\n",
                      .tree = "((ant:1,bee:1)#1:1,cow:2);",
                      .traits = "t,mass\nant,1\n",
                      .calibrations = "Node,Lower,Upper\nRoot,2,\n"};
  EXPECT_EQ(describe(inputs.load()),
            "Taxa:          3 (ant, bee, cow)\n"
            "Sites:         2 codons\n"
            "Genetic code:  1 (standard)\n"
            "Missing:       1 of 6 codons (16.7%), and 1 ambiguous\n"
            "Tree:          4 branches of total length 5\n"
            "Root:          rooted between N1 (the ancestor of 'ant' and 'bee') and cow\n"
            "Mark #1:       1 branch, to N1 (the ancestor of 'ant' and 'bee')\n"
            "Trait:         mass, missing for 2 of 3 taxa\n"
            "Calibration:   Root (the ancestor of 'ant' and 'cow'): at least 2\n");
}

TEST(Texts, DamagedOnesAreRefused) {
  for (const char* part : {"genetic_code", "alignment", "tree", "profiles", "traits", "calibrations"}) {
    AnalysisTexts texts = to_texts(Inputs{}.load());
    texts[part] = "x\ty\n(a,b)\t1\n";
    EXPECT_THROW(std::ignore = from_texts(texts), InputError) << part;
  }
}

}  // namespace
}  // namespace codonbayes
