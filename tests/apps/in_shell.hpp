#pragma once

#include <gmock/gmock.h>
#include <sys/wait.h>

#include <cstdlib>
#include <string>

#include "store/scratch_folder.hpp"

namespace codonbayes {

struct Outcome {
  int status;
  std::string out;
  std::string err;
};

/// Runs the built executables as a user would, in a folder of their own.
class InShell : public testing::Test {
 protected:
  [[nodiscard]] Outcome shell(const std::string& line) const {
    setenv("SCRATCH", (folder_ / ".").c_str(), 1);
    setenv("BIN", CODONBAYES_BIN_DIR, 1);
    const std::string script = R"(cd "$SCRATCH" && PATH="$BIN:$PATH" && { )" + line + "; } >.out 2>.err";
    const int status = std::system(script.c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, bytes_of(folder_ / ".out"), bytes_of(folder_ / ".err")};
  }

  Outcome succeed(const std::string& line) const {
    Outcome outcome = shell(line);
    EXPECT_EQ(outcome.status, 0) << line << '\n' << outcome.err;
    return outcome;
  }

  void refuse(const std::string& line, const std::string& cause) const {
    const std::string listing =
        "find . -type f ! -name .out ! -name .err -exec cksum {} + | sort; find . -type d | sort";
    const std::string before = shell(listing).out;
    const Outcome outcome = shell(line);
    EXPECT_EQ(outcome.status, 2) << line;
    EXPECT_THAT(outcome.out, testing::IsEmpty());
    EXPECT_THAT(outcome.err, testing::AllOf(testing::HasSubstr(cause), testing::HasSubstr("hint: ")));
    EXPECT_EQ(shell(listing).out, before) << line;
  }

  ScratchFolder folder_;
};

}  // namespace codonbayes
