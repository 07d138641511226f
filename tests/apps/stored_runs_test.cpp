// Run files as releases wrote them. They are never rewritten: a change that cannot open one needs a migration.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <map>

#include "in_shell.hpp"

namespace codonbayes {
namespace {

struct StoredRun {
  std::string name;
  std::string tree_length;
  std::string first_site_value;  ///< Empty for a run that is not of codons.
};

class StoredRuns : public InShell {
 protected:
  /// The data of the stored runs.
  void SetUp() override {
    setenv("STORED", CODONBAYES_SOURCE_DIR "/tests/apps/stored_runs", 1);
    put_bytes(folder_ / "a.fasta",
              ">a\nCAGTTACTTTATCTGTTTTTTGAA\n>b\nCAGGTAGTTTATATGTTTTTTTGC\n"
              ">c\nCAGTTAGATTATTTGTTTTTTTAC\n>d\nCAGTTATTGGATCTTTTTCTTGAT\n");
    put_bytes(folder_ / "t.nwk", "((a,b),(c,d));");
    put_bytes(folder_ / "marked.nwk", "((a #1,b),(c,d));");
  }
};

TEST_F(StoredRuns, AreSummarizedAndExtended) {
  const std::vector<StoredRun> runs{{"format1-mutsel", "2.4002195", "0.6031937"},
                                    {"format1-mutsel-ne", "2.6379874", "0.52016169"},
                                    {"format1-mutsel-omega", "2.136701", "0.46013348"},
                                    {"format1-dp-omega", "1.2242534", "0.32028013"},
                                    {"format1-class-omega", "0.95712602", "0.6496596"},
                                    {"format1-m2a", "5.9533518", "0.61408941"},
                                    {"format1-dating", "1.3492101", ""}};
  for (const auto& [name, tree_length, first_site_value] : runs) {
    SCOPED_TRACE(name);
    succeed("rm -rf r.h5 old new && gzip -dc \"$STORED\"/" + name +
            ".h5.gz > r.h5 && codonbayes-summarize r.h5 -o old");
    EXPECT_THAT(bytes_of(folder_ / "old/parameters.tsv"), testing::HasSubstr("\ntree_length\t" + tree_length + "\t"));
    if (!first_site_value.empty()) {
      succeed("codonbayes-summarize r.h5 -o old --ancestors && test -s old/checks.tsv");
      EXPECT_THAT(bytes_of(folder_ / "old/sites.tsv"), testing::HasSubstr("\n1\t" + first_site_value + "\t"));
    }

    succeed("codonbayes resume r.h5 --draws 15 && codonbayes-summarize r.h5 -o new");
    EXPECT_EQ(succeed("wc -l < new/trace.log").out, "31\n");
    EXPECT_EQ(succeed("head -n 13 new/trace.log").out, succeed("head -n 13 old/trace.log").out);
  }
}

TEST_F(StoredRuns, ArePooledAndComparedWithNewRunsOfTheSameCommand) {
  succeed("gzip -dc \"$STORED\"/format1-mutsel-omega.h5.gz > old.h5 && codonbayes-summarize old.h5 -o results");
  const std::string run =
      "codonbayes run a.fasta t.nwk --model mutsel-omega --omega-classes 2 --chains 2 --warmup 5 --draws 30 --seed 2 ";
  succeed(run + "-o new.h5 && codonbayes-summarize new.h5 old.h5 -o results");
  succeed("codonbayes resume old.h5 --draws 30 && codonbayes-summarize old.h5 new.h5 --compare -o compared");
  EXPECT_EQ(succeed("wc -l < compared/comparison.tsv").out, "2\n");

  succeed(run + "--prior-omega-shift 1 -o shifted.h5");
  refuse("codonbayes-summarize old.h5 shifted.h5 -o both", "not the same analysis");
  refuse("codonbayes-summarize shifted.h5 -o results", "a different analysis");
}

// These begin the fingerprints that earlier releases wrote. Their folders are replaced or continued without --force
// only while these hold, so an option that a model gains must be listed in src/apps/stored_analysis.cpp.
TEST_F(StoredRuns, LeftFoldersWhoseFingerprintsStillHold) {
  using Fingerprints = std::map<std::string, std::string>;
  const auto expect = [&](const Fingerprints& released, const std::string& command) {
    for (const auto& [model, start] : released) {
      succeed(fmt::format("rm -rf r.h5 out && MODEL={} && {}", model, command));
      EXPECT_THAT(bytes_of(folder_ / "out/about.tsv"), testing::HasSubstr("\nfingerprint\t" + start)) << model;
    }
  };
  expect({{"mutsel", "92ec6c86"},
          {"mutsel-omega", "f53a4311"},
          {"mutsel-ne", "2344d94d"},
          {"node-omega", "efac3178"},
          {"site-omega", "4171505d"},
          {"dp-omega", "9e89a8fc"},
          {"m0", "1b9b579f"},
          {"m8", "4e517b02"},
          {"branch-site-a", "502b4b15"},
          {"fmutsel0", "b21815ba"}},
         "codonbayes run a.fasta marked.nwk --model $MODEL -o r.h5 --chains 1 --warmup 1 --draws 2 && "
         "codonbayes-summarize r.h5 -o out");
  expect({{"m0", "0b53c3ca"}, {"branch-site-a", "f8aa3bb4"}, {"fel", "dd0013b9"}},
         "codonbayes fit a.fasta marked.nwk --model $MODEL -o out");
}

}  // namespace
}  // namespace codonbayes
