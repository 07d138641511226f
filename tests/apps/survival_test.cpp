#include <fmt/core.h>
#include <gmock/gmock.h>

#include <csignal>

#include "codonbayes/store/read.hpp"
#include "in_shell.hpp"

// The short form of bench/cluster/survival.py.

namespace codonbayes {
namespace {

using testing::HasSubstr;
using testing::Not;

class Survival : public InShell {
 protected:
  Survival() {
    put_bytes(folder_ / "tree.nwk", "((a,b),c);\n");
    std::filesystem::create_directory(folder_ / "genes");
    put_bytes(folder_ / "genes/g.fa", ">a\nATGAAACCCGGG\n>b\nATGAAGCCCGGA\n>c\nATGAGACCTGGG\n");
  }

  /// Tries the fault at every `stride`th operation on files. The command writes into `out`.
  void expect_to_survive(const std::string& command, const std::string& run, const std::string& fault,
                         int stride) const {
    succeed("rm -rf out && " + command);
    const codonbayes::Run unbroken = read_run(folder_ / run);
    int point = 1;
    for (;; point += stride) {
      const Outcome broken = shell(fmt::format(
          R"(rm -rf out; LD_PRELOAD="$BIN/libfaults.so" ASAN_OPTIONS=verify_asan_link_order=0 FAULT={} FAULT_AT={} {})",
          fault, point, command + "; exit $?"));
      if (broken.err.find("fault: ") == std::string::npos) break;
      SCOPED_TRACE(broken.err);
      EXPECT_EQ(broken.status, fault == "kill" ? 128 + SIGKILL : 1);
      if (fault != "kill") {
        EXPECT_THAT(broken.err, testing::ContainsRegex("error: .*out.*"));
      }
      EXPECT_THAT(succeed(command).err, Not(HasSubstr("notice")));
      const ChainOutput repeated = read_run(folder_ / run).chains.at(0);
      EXPECT_EQ(repeated.draws, unbroken.chains.at(0).draws);
      EXPECT_EQ(repeated.states, unbroken.chains.at(0).states);
    }
    EXPECT_GT(point, 20);
  }
};

const std::string kShort = " --chains 1 --warmup 1 --draws 3 --seed 1 --threads 1 --checkpoint-every 0";
const std::string kThreeDraws = "codonbayes run genes/g.fa tree.nwk -o out/r.h5" + kShort;

TEST_F(Survival, AKillAtAnyOperationOnFilesChangesNoDraw) { expect_to_survive(kThreeDraws, "out/r.h5", "kill", 1); }

TEST_F(Survival, AFullDiskAtAnyOperationExitsWithOneAndChangesNoDraw) {
  expect_to_survive(kThreeDraws + " --model dp-omega", "out/r.h5", "full", 1);
}

TEST_F(Survival, AFullDiskStopsABatch) {
  expect_to_survive("codonbayes batch genes tree.nwk -o out" + kShort, "out/per-gene/g/run.h5", "full", 7);
}

}  // namespace
}  // namespace codonbayes
