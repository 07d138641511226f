#include <fmt/core.h>
#include <gmock/gmock.h>

#include "apps/batch/gene_list.hpp"
#include "codonbayes/store/files.hpp"
#include "codonbayes/summary/gene_table.hpp"
#include "in_shell.hpp"
#include "read_rows.hpp"

namespace codonbayes {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

const std::string kBatch = "codonbayes batch genes tree.nwk -o out ";
const std::string kShortRuns = "--model site-omega --chains 2 --warmup 5 --draws 20 ";
const std::string kEndlessRuns = "--model site-omega --chains 1 --warmup 5 --draws 10000000 --checkpoint-every 0.02s ";

/// For the shell. It gives up after a minute.
std::string await(const std::string& condition) {
  return fmt::format("for i in $(seq 6000); do {} && break; sleep 0.01; done; ", condition);
}

class Batch : public InShell {
 protected:
  Batch() {
    put_bytes(folder_ / "tree.nwk", "((a,b),(c,d),e);\n");
    fs::create_directory(folder_ / "genes");
    put_bytes(folder_ / "genes/long.fasta",
              ">a\nATGAAACCCGGGTTTACAGATCTG\n>b\nATGAAGCCCGGATTTACAGAACTG\n>c\nATGAGACCTGGGTTCTCAGATTTG\n"
              ">d\nATGAGGCCTGGGTAC---GATCTA\n>e\nATGAAACCGGCGTTTACCGACCTG\n");
    put_bytes(folder_ / "genes/no_d.fa", ">a\nATGAAACCCGGG\n>b\nATGAAGCCCGGA\n>c\nATGAGACCTGGG\n>e\nATGAAACCGGCG\n");
    put_bytes(folder_ / "genes/bad.fa", ">a\nATGAAA\n>b\nATG\n");
  }

  [[nodiscard]] Row row(const std::string& gene) const {
    for (const Row& one : read_rows(folder_ / "out/genes.tsv")) {
      if (one.at("gene") == gene) return one;
    }
    return {};
  }

  [[nodiscard]] std::string statuses() const {
    std::string text;
    for (const Row& one : read_rows(folder_ / "out/genes.tsv")) text += one.at("gene") + '=' + one.at("status") + ' ';
    return text;
  }

  /// Each gene's name and its file's, from a list with this text.
  [[nodiscard]] std::string listed(const std::string& text) const {
    put_bytes(folder_ / "list.txt", text);
    Notices notices;
    std::string found;
    for (const Gene& gene : list_genes(folder_ / "list.txt", {}, notices)) {
      found += gene.name + '=' + gene.alignment.filename().string() + ' ';
    }
    return found;
  }
};

TEST_F(Batch, FitsGiveWhatTheCommandGivesForEachGeneAndGoOnPastABadOne) {
  const std::string log = succeed(kBatch + "--model m1a,m2a --threads 1").err;
  EXPECT_LT(log.find("long: done"), log.find("no_d: done"));
  EXPECT_EQ(statuses(), "bad=bad_input long=done no_d=done ");
  EXPECT_THAT(row("bad").at("message"), HasSubstr("genes/bad.fa:"));
  EXPECT_THAT(row("no_d").at("message"), HasSubstr("Pruned 1 tip"));
  EXPECT_EQ(row("no_d").at("taxa"), "4");

  succeed("codonbayes fit genes/long.fasta tree.nwk -o alone --model m1a,m2a");
  EXPECT_EQ(bytes_of(folder_ / "out/per-gene/long/fits.tsv"), bytes_of(folder_ / "alone/fits.tsv"));
  EXPECT_EQ(row("long").at("m2a_vs_m1a_p"), read_rows(folder_ / "alone/tests.tsv").at(0).at("p"));
  EXPECT_EQ(row("bad").at("m2a_vs_m1a_q"), "NA");
}

TEST_F(Batch, ARunCanBeRepeatedAloneFromItsSeed) {
  succeed(kBatch + kShortRuns + "--seed 1 --reference d");
  EXPECT_NE(row("long").at("seed"), row("no_d").at("seed"));
  EXPECT_EQ(row("long").at("converged"), "no");
  EXPECT_THAT(row("no_d").at("message"), HasSubstr("lacks the reference"));
  succeed("codonbayes run genes/long.fasta tree.nwk -o r.h5 " + kShortRuns + "--seed " + row("long").at("seed") +
          " && codonbayes-summarize r.h5 -o alone --reference d");
  EXPECT_EQ(bytes_of(folder_ / "out/per-gene/long/sites.tsv"), bytes_of(folder_ / "alone/sites.tsv"));
  EXPECT_THAT(bytes_of(folder_ / "alone/parameters.tsv"), HasSubstr("\nomega\t" + row("long").at("omega") + '\t'));
}

TEST_F(Batch, ShardsSideBySideOrInFoldersApartGiveTheTableOfOneJob) {
  const auto batch = [](const std::string& more) {
    return "codonbayes batch genes tree.nwk --seed 2 " + kShortRuns + more;
  };
  succeed(batch("-o one"));
  succeed(batch("-o out --shard 1/4 & ") + batch("-o out --shard 2/4 & ") + batch("-o out --shard 4/4 & ") +
          batch("-o out --shard 3/4; wait"));
  EXPECT_EQ(bytes_of(folder_ / "out/genes.tsv"), bytes_of(folder_ / "one/genes.tsv"));

  succeed("rm -r out && " + batch("-o out --shard 1/2"));
  EXPECT_EQ(statuses(), "bad=unfinished long=done no_d=unfinished ");
  succeed(batch("-o other --shard 2/2") + " && cp -r other/per-gene out && " + batch("-o out"));
  EXPECT_EQ(bytes_of(folder_ / "out/genes.tsv"), bytes_of(folder_ / "one/genes.tsv"));
}

TEST_F(Batch, RepeatingItDoesOnlyWhatIsNewAndReplacesNothingUnlessForced) {
  succeed(kBatch + kShortRuns);
  const std::string log = bytes_of(folder_ / "out/per-gene/long/log.txt");
  const std::string seed = row("long").at("seed");
  succeed("cp genes/no_d.fa genes/new.fa && cp genes/no_d.fa genes/bad.fa && sed -i s/GCG/GCA/ genes/no_d.fa");
  EXPECT_EQ(shell(kBatch + kShortRuns).status, 2);
  EXPECT_EQ(statuses(), "bad=done long=done new=done no_d=conflict ");
  succeed(kBatch + kShortRuns + "--force");
  EXPECT_EQ(row("no_d").at("status"), "done");
  EXPECT_EQ(bytes_of(folder_ / "out/per-gene/long/log.txt"), log);

  succeed("truncate -s 200 out/per-gene/long/record.tsv && " + kBatch + kShortRuns);
  EXPECT_EQ(row("long").at("seed"), seed);
  EXPECT_NE(row("long").at("omega"), "NA");

  refuse(kBatch + kShortRuns + "--genetic-code 4", "differs in: genetic_code");
  put_bytes(folder_ / "tree.nwk", "((a,b),(c,d),(e,f));\n");
  refuse(kBatch + kShortRuns, "differs in: tree");
  put_bytes(folder_ / "tree.nwk", "((a,b),(c,d),e,f);\n");
  succeed(kBatch + "--model site-omega --chains 2 --warmup 5 --draws 30 --force");
  EXPECT_EQ(row("long").at("seed"), seed);
  EXPECT_EQ(row("long").at("draws"), "30");
}

TEST_F(Batch, WhatIsWrongForAllGenesIsRefusedAtOnce) {
  refuse(kBatch + "--set nosuch=1", "nosuch");
  refuse(kBatch + "--model mutsel-ne", "root");
  refuse(kBatch + "--model branch", "no branch is marked");
  refuse(kBatch + "--model m1a,m2a --draws 10", "--method run");
  refuse(kBatch + "--model m0 --prior-branch-median 1", "--method run");
  refuse(kBatch + "--shard 0/2", "from 1 to N");
  refuse("codonbayes batch genes/long.fasta tree.nwk -o out", "neither a folder nor a list");
  put_bytes(folder_ / "genes.tsv", "genes/long.fasta\n");
  refuse("codonbayes batch genes.tsv tree.nwk -o .", "would be lost");
  put_bytes(folder_ / "genes/long.phy", "");
  refuse(kBatch, "the same name");
}

TEST_F(Batch, AGeneThatLosesAClassOfBranchesIsBad) {
  put_bytes(folder_ / "tree.nwk", "((a,b #2),(c,d #1),e);\n");
  succeed(kBatch + "--model branch");
  EXPECT_EQ(statuses(), "bad=bad_input long=done no_d=bad_input ");
  EXPECT_THAT(row("no_d").at("message"), AllOf(HasSubstr("class 1"), HasSubstr("is lost")));
}

TEST_F(Batch, AGeneAtItsMaximumLengthIsSummarizedAndAsksForNoFurtherTry) {
  EXPECT_THAT(succeed(kBatch + "--model site-omega --warmup 5 --max-draws 12 --quiet").err, HasSubstr("2 unconverged"));
  EXPECT_NE(row("long").at("omega"), "NA");
  EXPECT_EQ(row("long").at("omega_fdr"), "NA");
  succeed("codonbayes resume out/per-gene/long/run.h5 --draws 30 && touch -d yesterday out/per-gene/long/record.tsv");
  succeed(kBatch + "--model site-omega --warmup 5 --max-draws 12");
  EXPECT_EQ(row("long").at("draws"), "30");
}

TEST_F(Batch, ASignalOrTheTimeLimitSavesTheGenes) {
  const std::string started = await("test -f out/per-gene/long/run.h5");
  EXPECT_EQ(shell(kBatch + kEndlessRuns + "--threads 1 & " + started + "kill -USR1 $!; wait $!").status, 75);
  EXPECT_EQ(statuses(), "bad=unfinished long=unfinished no_d=unfinished ");
  EXPECT_THAT(folder_.names("out/per-gene/long"), ElementsAre("log.txt", "run.h5"));
  const Outcome second = shell(kBatch + kEndlessRuns + "--time-limit 0.2s");
  EXPECT_EQ(second.status, 75);
  EXPECT_THAT(second.err, HasSubstr("time limit"));
}

TEST_F(Batch, ItGoesOnPastACrashAndTheLastGeneTakesOverTheThreads) {
  put_bytes(folder_ / "genes/bad.fa", bytes_of(folder_ / "genes/long.fasta"));
  fs::remove(folder_ / "genes/no_d.fa");
  const std::string a_child = R"x($(grep -ls "^PPid:.$!$" /proc/[0-9]*/status | head -n 1 | cut -d/ -f3))x";
  const std::string widened = "grep -q 'Resuming.*2 threads' out/per-gene/*/log.txt";
  const std::string started = await("test -f out/per-gene/long/run.h5 -a -f out/per-gene/bad/run.h5");
  const std::string crash = "kill -KILL " + a_child + "; ";
  EXPECT_EQ(
      shell(kBatch + kEndlessRuns + "--threads 2 & " + started + crash + await(widened) + "kill $!; wait $!").status,
      75);
  EXPECT_THAT(statuses(), AllOf(HasSubstr("=failed"), HasSubstr("=unfinished")));
  succeed(widened);
}

TEST_F(Batch, AGeneThatAnotherJobHoldsIsLeftAlone) {
  const FolderLock other_job(folder_ / "out/per-gene/long");
  EXPECT_EQ(shell(kBatch + "--model m0").status, 75);
  EXPECT_EQ(statuses(), "bad=bad_input long=unfinished no_d=done ");
}

TEST_F(Batch, OddNamesStayTextAndOtherFilesAreNoGenes) {
  succeed("cd genes && mv no_d.fa '=a $(b).v2.fa' && gzip long.fasta && mv bad.fa G.17 && touch .x README.md t.nwk");
  EXPECT_THAT(succeed(kBatch + "--model m0").err, HasSubstr("README.md and 1 more"));
  EXPECT_EQ(statuses(), "\"'=a $(b).v2\"=done G.17=bad_input long=done ");
  EXPECT_EQ((Gene{"../a%", ""}.folder_name()), "%2E.%2Fa%25");
}

TEST_F(Batch, GivesTheProbabilityOfSelectionInEachGene) {
  fs::remove(folder_ / "genes/bad.fa");
  succeed(kBatch + "--model m2a --method run --chains 2 --warmup 5 --draws 20 --seed 1");
  const std::vector<Row> parameters = read_rows(folder_ / "out/per-gene/long/parameters.tsv");
  const auto found = std::ranges::find(parameters, "p_positive", [](const Row& one) { return one.at("parameter"); });
  ASSERT_NE(found, parameters.end());
  EXPECT_EQ(row("long").at("selection_p_above_1"), found->at("mean"));
  EXPECT_TRUE(row("long").contains("selection_fdr"));
}

TEST_F(Batch, ListsAreReadAsPeopleSaveThem) {
  const std::string both = "long=long.fasta no_d=no_d.fa ";
  EXPECT_EQ(listed("genes/no_d.fa\n\n# later\n./genes/long.fasta \ngenes/long.fasta"), both);
  EXPECT_EQ(listed("\xEF\xBB\xBFMy genes;;\r\nfile;codons;\r\ngenes\\long.fasta;8;\r\n;;\r\n\"genes\\no_d.fa\";4;\r\n"),
            both);
  EXPECT_EQ(listed("\"\",\"x\"\n\"1\",\"genes/long.fasta\"\n\"2\",\"genes/no_d.fa\"\n"), both);
  EXPECT_EQ(listed("Path,Gene\ngenes/long.fasta,\"A, B\"\n"), "A, B=long.fasta ");
  EXPECT_EQ(listed("A\tgenes/gone.fa\nB\tgenes/no_d.fa\n"), "A=gone.fa B=no_d.fa ");
  EXPECT_EQ(listed("genes/no_d.fa\nmore/no_d.fa\n"), "genes_no_d=no_d.fa more_no_d=no_d.fa ");
}

TEST(GeneTable, CorrectsTestsOverTheReliableGenes) {
  const auto gene = [](const char* name, bool reliable, const char* p, const char* probability) {
    return GeneRow{name, "s", reliable, {{"b_vs_a_p", p}, {"beta_p", "2"}, {"w_p_above_1", probability}}};
  };
  const std::vector<GeneRow> rows{{"A", "s", false, {}, "a\tb"},
                                  gene("B", true, "0.04", "0.75"),
                                  gene("C", false, "0", "1"),
                                  gene("D", true, "0.01", "0.75"),
                                  gene("E", true, "0.03", "0.9")};
  EXPECT_EQ(gene_table(rows),
            "gene\tstatus\tb_vs_a_p\tb_vs_a_q\tbeta_p\tw_p_above_1\tw_fdr\tmessage\n"
            "A\ts\tNA\tNA\tNA\tNA\tNA\t\"a\tb\"\n"
            "B\ts\t0.04\t0.04\t2\t0.75\t0.2\tNA\n"
            "C\ts\t0\tNA\t2\t1\tNA\tNA\n"
            "D\ts\t0.01\t0.03\t2\t0.75\t0.2\tNA\n"
            "E\ts\t0.03\t0.04\t2\t0.9\t0.1\tNA\n");
}

}  // namespace
}  // namespace codonbayes
