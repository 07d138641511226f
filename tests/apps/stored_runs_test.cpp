// Run files as releases wrote them. They are never rewritten: a change that cannot open one needs a migration.

#include <gmock/gmock.h>

#include "in_shell.hpp"

namespace codonbayes {
namespace {

struct StoredRun {
  std::string name;
  std::string tree_length;
  std::string first_site_value;
};

class StoredRuns : public InShell {};

TEST_F(StoredRuns, AreSummarizedAndExtended) {
  const std::string folder = CODONBAYES_SOURCE_DIR "/tests/apps/stored_runs";
  setenv("STORED", folder.c_str(), 1);
  for (const auto& [name, tree_length, first_site_value] : {StoredRun{"format1-mutsel", "2.4002195", "0.6031937"},
                                                            StoredRun{"format1-mutsel-ne", "2.6379874", "0.52016169"},
                                                            StoredRun{"format1-mutsel-omega", "2.136701", "0.46013348"},
                                                            StoredRun{"format1-dp-omega", "1.2242534", "0.32028013"}}) {
    SCOPED_TRACE(name);
    succeed("rm -rf r.h5 old new && gzip -dc \"$STORED\"/" + name +
            ".h5.gz > r.h5 && codonbayes-summarize r.h5 -o old --ancestors && test -s old/checks.tsv");
    EXPECT_THAT(bytes_of(folder_ / "old/parameters.tsv"), testing::HasSubstr("\ntree_length\t" + tree_length + "\t"));
    EXPECT_THAT(bytes_of(folder_ / "old/sites.tsv"), testing::HasSubstr("\n1\t" + first_site_value + "\t"));

    succeed("codonbayes resume r.h5 --draws 15 && codonbayes-summarize r.h5 -o new");
    EXPECT_EQ(succeed("wc -l < new/trace.log").out, "31\n");
    EXPECT_EQ(succeed("head -n 13 new/trace.log").out, succeed("head -n 13 old/trace.log").out);
  }
}

}  // namespace
}  // namespace codonbayes
