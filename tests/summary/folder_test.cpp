#include "codonbayes/summary/folder.hpp"

#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>

#include "codonbayes/core/error.hpp"
#include "store/scratch_folder.hpp"

namespace codonbayes {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class WriteResults : public testing::Test {
 protected:
  void write(Files files, std::string fingerprint, bool force = false) const {
    write_results(folder_ / ".", {std::move(files), std::move(fingerprint), {{"seed", "7"}}}, force);
  }

  [[nodiscard]] Files contents() const {
    Files files;
    for (const auto& name : folder_.names()) files[name] = bytes_of(folder_ / name);
    return files;
  }

  ScratchFolder folder_;
};

TEST_F(WriteResults, ReplacesItsOwnFilesAndLeavesOthers) {
  write({{"a.tsv", "old"}, {"b.tsv", "old"}}, "one");
  put_bytes(folder_ / "notes.txt", "mine");
  write({{"a.tsv", "new"}}, "one");
  const Files expected{
      {"a.tsv", "new"}, {"about.tsv", "key\tvalue\nseed\t7\nfingerprint\tone\nfile\ta.tsv\n"}, {"notes.txt", "mine"}};
  EXPECT_EQ(contents(), expected);
}

TEST_F(WriteResults, ReplacesAnotherAnalysisOnlyIfForced) {
  write({{"a.tsv", "old"}}, "one");
  const Files before = contents();
  EXPECT_THAT([&] { write({{"b.tsv", "new"}}, "two"); }, ThrowsMessage<InputError>(HasSubstr("different analysis")));
  EXPECT_EQ(contents(), before);
  write({{"b.tsv", "new"}}, "two", /*force=*/true);
  EXPECT_EQ(bytes_of(folder_ / "b.tsv"), "new");
  EXPECT_FALSE(contents().contains("a.tsv"));
}

TEST_F(WriteResults, NeverLosesAFileOfTheUsers) {
  for (const char* name : {"about.tsv", "tree.nwk"}) {
    put_bytes(folder_ / name, "mine");
    EXPECT_THAT(
        [&] {
          write({{"a.tsv", "new"}, {"tree.nwk", "new"}}, "one");
        },
        ThrowsMessage<InputError>(HasSubstr(name)));
    EXPECT_EQ(contents(), (Files{{name, "mine"}}));
    std::filesystem::remove(folder_ / name);
  }
}

TEST_F(WriteResults, FinishesAWriteThatWasCutOffBeforeTheList) {
  put_bytes(folder_ / "a.tsv", "same");
  write({{"a.tsv", "same"}, {"b.tsv", "new"}}, "one");
  EXPECT_EQ(bytes_of(folder_ / "b.tsv"), "new");
}

TEST_F(WriteResults, AFailedWriteLeavesTheEarlierResultsWhole) {
  write({{"a.tsv", "old"}, {"b.tsv", "old"}}, "one");
  const Files before = contents();
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{1000, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  const auto write_too_much = [&] { write({{"a.tsv", "new"}, {"b.tsv", std::string(2000, 'x')}}, "one"); };
  EXPECT_THAT(write_too_much, ThrowsMessage<std::system_error>(HasSubstr("b.tsv")));
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  EXPECT_EQ(contents(), before);
}

TEST_F(WriteResults, RefusesAFileAsTheFolder) {
  put_bytes(folder_ / "run.h5", "draws");
  EXPECT_THROW(write_results(folder_ / "run.h5", {}, /*force=*/true), InputError);
  EXPECT_EQ(bytes_of(folder_ / "run.h5"), "draws");
}

TEST(Fingerprint, TellsWhereOneTextEndsAndTheNextBegins) {
  EXPECT_NE(fingerprint_of({{"a", "bc"}}), fingerprint_of({{"ab", "c"}}));
}

}  // namespace
}  // namespace codonbayes
