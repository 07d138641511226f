#include "codonbayes/input/matrix_file.hpp"
#include "support.hpp"

namespace codonbayes {
namespace {

struct Letters {
  std::string alignment;
  std::optional<Alphabet> alphabet = {};
  std::string partitions = {};
  std::string matrix = {};

  [[nodiscard]] Dataset load() const {
    const std::map<std::string, std::string> texts{
        {"alignment", alignment}, {"tree", "(ant,bee);"}, {"partitions", partitions}, {"matrix", matrix}};
    Notices ignored;
    return load_dataset(
        {.alignment = "alignment",
         .tree = "tree",
         .partitions = partitions.empty() || partitions == "codon-positions" ? partitions : "partitions",
         .matrix = matrix.empty() ? "" : "matrix",
         .alphabet = alphabet},
        ignored, [&](const std::filesystem::path& path) { return texts.at(path.string()); });
  }

  /// One part, which has to come back from the stored texts as it is.
  [[nodiscard]] std::string read(const std::string& part) const {
    const Dataset data = load();
    const Dataset stored = from_texts(to_texts(data));
    EXPECT_EQ(stored.alignment, data.alignment);
    EXPECT_EQ(stored.partitions, data.partitions);
    EXPECT_EQ(stored.matrix, data.matrix);
    return to_texts(data).at(part);
  }

  [[nodiscard]] std::string refusal() const {
    return refusal_of([&] { (void)load(); });
  }
};

constexpr const char* kProtein = ">ant\nMKLFEPQ-BXIL\n>bee\nMRLFEPQWZ-IV\n";

TEST(Alphabets, ProteinsAreReadInEveryFormat) {
  for (const char* text :
       {kProtein, ">ant\nmklfepq-buil*\n>bee\nMRLFEPQWZ?IV*\n", "2 12\nant  MKLFEPQ-BXIL\nbee  .R.....WZ-.V\n",
        "2 12\nant MKLFEP\nbee MRLFEP\n\nQ-BXIL\nQWZ-IV\n\nNotes follow.\n",
        "2 12\nant MKLFEP\nbee MRLFEP\n\nant Q-BXIL\nbee QWZ-IV\n", "2 12\nant\nMKLFEP\nQ-BXIL\nbee\nMRLFEP\nQWZ-IV\n",
        "CLUSTAL W\n\nant MKLFEPQ-BXIL\nbee MRLFEPQWZ-IV\n    *:*****\n",
        ("#NEXUS\nbegin data; dimensions ntax=2 nchar=12; format datatype=protein gap=-;\n"
         "matrix\nant MKL\nFEP Q-B{LW}IL\nbee MRLFEPQWZ-IV\n;\nend;\n")}) {
    EXPECT_EQ(Letters{text}.read("alignment"), kProtein) << text;
  }
  const Dataset data = Letters{kProtein}.load();
  EXPECT_EQ(data.alignment.codons(data.alignment.at(0, 8), data.code), 1U << 2 | 1U << 11);  // D or N.
  EXPECT_EQ(data.alignment.codons(kMissing, data.code), (1U << 20) - 1);
}

TEST(Alphabets, NucleotidesNeedNoFrame) {
  EXPECT_EQ(Letters{">ant\ntaaRN\n>bee\nUAG-?\n"}.read("alignment"), ">ant\nTAARN\n>bee\nTAG--\n");
}

TEST(Alphabets, AModelOfAminoAcidsTranslatesCodons) {
  EXPECT_EQ((Letters{">ant\nATGGGNRAYTTT---TAA\n>bee\nATGAAAANACCCCCCTAG\n", Alphabet::kAminoAcid}.read("alignment")),
            ">ant\nMGBF-\n>bee\nMKXPP\n");
}

TEST(Alphabets, FaultsNameTheirCause) {
  EXPECT_THAT((Letters{kProtein, Alphabet::kNucleotide}.refusal()), says("amino-acid sequences", "lg"));
  EXPECT_THAT((Letters{">ant\nACGT\n>bee\nACGT\n", Alphabet::kAminoAcid}.refusal()), says("translate", "gtr"));
  EXPECT_THAT(Letters{">ant\nLF*EP\n>bee\nLFQE1\n"}.refusal(),
              says("2:3", "site 3 of 'ant' is *", "4:5", "not an amino acid"));
  EXPECT_THAT(Letters{">ant\nLFQEP\n>bee\nLFQ\n"}.refusal(), says("has 3 amino acids"));
}

constexpr const char* kTwelve = ">ant\nATGAAACCCGGT\n>bee\nATGAAGCCAGGT\n";
constexpr const char* kHeading = "partition\tfirst\tlast\tstep\n";

TEST(Partitions, AreReadInEveryFormat) {
  for (const char* text :
       {"partition\tfirst\tlast\tstep\none\t1\t6\ntwo\t7\t12\t2\nthree\t8\t12\t2\n",
        "Gene;Start;End;Step\none;1;6;\ntwo;7.0;1.1e+01;2\nthree;8;12;2",
        "DNA, one = 1-3, 4-6\nGTR+G, two=7-12\\2\n\nDNA,three = 8 - 12/2\n",
        "#nexus\nbegin sets; charset one = 1-6; charset two = 7 9 11; [odd] charset three = 8-.\\2; end;",
        "#NEXUS\nbegin sets; charset one=1-6; charset rest=7-12; charset two=7-.\\2;\n"
        "charpartition mine = HKY:one, GTR+G:two, three: 8-12\\2; end;",
        "#NEXUS\nbegin mrbayes; charset one=1-6; charset rest=7-12; charset two=7-.\\2; charset three=8-.\\2;\n"
        "partition coarse = 2: one, rest; partition fine = 3: one, two, three; set autoclose=yes partition=fine; "
        "end;"}) {
    EXPECT_EQ((Letters{kTwelve, {}, text}.read("partitions")),
              kHeading + std::string("one\t1\t6\t1\ntwo\t7\t11\t2\nthree\t8\t12\t2\n"))
        << text;
  }
  EXPECT_EQ((Letters{kTwelve, {}, "codon-positions"}.load().partitions.at(1)), (Partition{"position2", {1, 4, 7, 10}}));
}

TEST(Partitions, OfCodonsMayCountCodonsOrNucleotides) {
  const std::string expected = kHeading + std::string("gene1\t1\t1\t1\ngene2\t2\t4\t1\n");
  const std::string with_stop = ">ant\nATGAAACCCGGTTAA\n>bee\nATGAAGCCAGGTTGA\n";
  for (const Letters& letters : {Letters{kTwelve, Alphabet::kCodon, "gene1 = 1\ngene2 = 2-4"},
                                 Letters{kTwelve, Alphabet::kCodon, "gene1 = 1-3\ngene2 = 4-12"},
                                 Letters{with_stop, Alphabet::kCodon, "gene1 = 1\ngene2 = 2-5"},
                                 Letters{with_stop, Alphabet::kAminoAcid, "gene1 = 1-3\ngene2 = 4-."},
                                 Letters{"2 12 G\nG 2 1 3\nant  ATGAAACCCGGT\nbee  ATGAAGCCAGGT\n", Alphabet::kCodon},
                                 Letters{"2 4 G\nG 2\n12\n22\nant  ATGA\nbee  ATGA\n"}}) {
    EXPECT_EQ(letters.read("partitions"), expected) << letters.alignment << letters.partitions;
  }
}

TEST(Partitions, MustHoldEachSiteOnce) {
  EXPECT_THAT((Letters{kTwelve, {}, "a = 1-6\nb = 6-12"}.refusal()), says("partitions:2:5", "column 6", "'a'", "'b'"));
  EXPECT_THAT((Letters{kTwelve, {}, "a = 1-4\nb = 7-12"}.refusal()), says("from 5 to 6"));
  EXPECT_THAT((Letters{kTwelve, {}, "a = 1-6\nb = 7-13"}.refusal()), says("to 13", "12 columns"));
  EXPECT_THAT((Letters{kTwelve, {}, "a = 0-6\nb = 7-12"}.refusal()), says("'0'", "from 1"));
  EXPECT_THAT((Letters{kTwelve, Alphabet::kCodon, "a = 1-4\nb = 5-12"}.refusal()), says("codon 2 is split"));
  EXPECT_THAT((Letters{kTwelve, Alphabet::kCodon, "codon-positions"}.refusal()), says("only models of nucleotides"));
}

TEST(MatrixFile, IsReadInTheOrderOfPaml) {
  std::string numbers;
  for (int value = 1; value <= 190; ++value) numbers += std::to_string(value) + (value % 7 == 0 ? "\n" : " ");
  numbers += "\n0.07 0.03";
  for (int value = 2; value < 20; ++value) numbers += " 0.05";
  const Letters letters{kProtein, {}, "", "My matrix of 2020\n" + numbers + "\n\nNotes, 1 2 3\n"};
  const AminoAcidMatrix matrix = letters.load().matrix.value_or(AminoAcidMatrix());
  EXPECT_EQ(matrix.exchangeabilities.at(0), 7);            // A and C.
  EXPECT_EQ(matrix.exchangeabilities.at(14 * 13 / 2), 1);  // A and R.
  EXPECT_EQ(matrix.frequencies.at(14), 0.03);
  EXPECT_EQ(letters.read("matrix"), matrix_text(matrix));
  EXPECT_THAT((Letters{kProtein, {}, "", "1 " + numbers}.refusal()), says("frequencies, but sum to"));
  EXPECT_THAT((Letters{kProtein, {}, "", numbers.substr(2)}.refusal()), says("209 numbers"));
}

}  // namespace
}  // namespace codonbayes
