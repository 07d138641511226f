#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <optional>
#include <random>
#include <sstream>
#include <thread>

#include "codonbayes/store/read.hpp"
#include "mcmc/toy_runs.hpp"
#include "store/scratch_folder.hpp"

namespace codonbayes {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

constexpr int kResumable = 75;
constexpr int kKilled = 128 + SIGKILL;
const std::string kRun = "run gene.fasta tree.nwk ";
const std::string kQuick = "--max-components 2 --chains 2 ";  // Converges within some hundreds of iterations.
const std::string kEndless = kRun + "-o r.h5 --warmup 5 --draws 10000000 --checkpoint-every 0.02s";

/// The real executable, going on in the background.
class Process {
 public:
  Process(const fs::path& folder, const std::string& arguments, const std::string& log, rlim_t file_size_limit) {
    std::vector<std::string> words{CODONBAYES_BIN_DIR "/codonbayes"};
    std::istringstream line(arguments);
    for (std::string word; line >> word;) words.push_back(word);
    std::vector<char*> pointers(words.size() + 1);
    std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
    const int errors = ::open((folder / log).c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
    id_ = fork();
    if (id_ == 0) {
      const rlimit limit{file_size_limit, file_size_limit};
      if (file_size_limit != RLIM_INFINITY) setrlimit(RLIMIT_FSIZE, &limit);
      if (chdir(folder.c_str()) == 0 && dup2(errors, STDERR_FILENO) >= 0) execv(pointers[0], pointers.data());
      _exit(127);
    }
    close(errors);
    if (id_ < 0) throw std::runtime_error("cannot start a process");
  }
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() { stop(SIGKILL); }

  /// The exit status, as a shell gives it.
  int wait() {
    if (int status = 0; !status_ && waitpid(id_, &status, 0) == id_) {
      status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }
    return status_.value_or(-1);
  }

  int stop(int signal) {
    if (!status_) kill(id_, signal);
    return wait();
  }

 private:
  pid_t id_;
  std::optional<int> status_;
};

class Runs : public testing::Test {
 public:
  Runs() {
    put_bytes(folder / "tree.nwk", "((a,b),(c,d),e);\n");
    put_bytes(folder / "gene.fasta",
              ">a\nATGAAACCCGGGTTTACAGATCTG\n>b\nATGAAGCCCGGATTTACAGAACTG\n>c\nATGAGACCTGGGTTCTCAGATTTG\n"
              ">d\nATGAGGCCTGGGTAC---GATCTA\n>e\nATGAAACCGGCGTTTACCGACCTG\n");
  }

  [[nodiscard]] Process start(const std::string& arguments, const std::string& log = "log",
                              rlim_t file_size_limit = RLIM_INFINITY) const {
    return {folder / "", arguments, log, file_size_limit};
  }

  /// Gives what it printed.
  std::string expect_status(int status, const std::string& arguments) const {
    EXPECT_EQ(start(arguments).wait(), status) << arguments << '\n' << bytes_of(folder / "log");
    return bytes_of(folder / "log");
  }

  [[nodiscard]] codonbayes::Run read(const std::string& name = "r.h5") const { return read_run(folder / name); }

  [[nodiscard]] codonbayes::Run unbroken(const std::string& options) const {
    expect_status(0, kRun + "-o unbroken.h5 --force --threads 1 " + options);
    return read("unbroken.h5");
  }

  /// Waits until a checkpoint has more draws than this, and gives their number.
  std::size_t await_draws(std::size_t draws) const {
    for (int look = 0; look < 6000; ++look) {
      const std::size_t saved = fs::exists(folder / "r.h5") ? read().draws : 0;
      if (saved > draws) return saved;
      std::this_thread::sleep_for(10ms);
    }
    throw std::runtime_error("no checkpoint came");
  }

  [[nodiscard]] bool has_parts() const { return fs::exists(folder / "r.h5.parts"); }

  ScratchFolder folder;
};

TEST_F(Runs, ConvergeByThemselvesAtOnePointOnAnyNumberOfThreads) {
  const auto expected = unbroken(kQuick + "--seed 1");
  EXPECT_THAT(bytes_of(folder / "log"), AllOf(HasSubstr("Converged"), HasSubstr("worst site"), Not(HasSubstr("\r"))));
  EXPECT_THAT(expect_status(0, kRun + kQuick + "-o r.h5 --seed 1 --threads 3 --quiet"), IsEmpty());
  EXPECT_TRUE(same_draws(read(), expected));
  EXPECT_FALSE(has_parts());
}

TEST_F(Runs, ThreadsAcrossSitesChangeNothing) {
  expect_status(0, "simulate tree.nwk -o sim --sites 300 --seed 1");
  put_bytes(folder / "gene.fasta", bytes_of(folder / "sim/alignment.fasta"));
  const std::string options = "--seed 2 --chains 1 --warmup 20 --draws 50";
  expect_status(0, kRun + "-o r.h5 --threads 4 " + options);
  EXPECT_TRUE(same_draws(read(), unbroken(options)));
}

TEST_F(Runs, ExtendFromTheFileAloneWithTheRecordedSeed) {
  const std::string options = "--warmup 20 --max-components 3 --set nucleotide_frequencies=.1,.2,.3,.4 ";
  EXPECT_THAT(expect_status(0, kRun + options + "-o first.h5 --draws 15"), HasSubstr("not converged"));
  const auto expected = unbroken(options + "--draws 60 --seed " + std::to_string(read("first.h5").seed));
  fs::rename(folder / "first.h5", folder / "r.h5");
  fs::remove(folder / "gene.fasta");
  fs::remove(folder / "tree.nwk");
  expect_status(0, "resume r.h5 --draws 60");
  EXPECT_TRUE(same_draws(read(), expected));
}

TEST_F(Runs, GoOnPastAMaximumAndToAHigherTarget) {
  EXPECT_THAT(expect_status(kResumable, kRun + kQuick + "-o r.h5 --seed 3 --max-draws 20 --quiet"),
              AllOf(HasSubstr("Not converged"), HasSubstr("fall short"), HasSubstr("--max-draws 40")));
  EXPECT_FALSE(read().finished);
  expect_status(kResumable, "resume r.h5");
  expect_status(0, kRun + kQuick + "-o r.h5 --target-ess 100");
  const std::size_t first_end = read().draws;
  const std::string higher = "--target-ess " + std::to_string(2 * first_end);
  expect_status(0, "resume r.h5 " + higher);
  EXPECT_GT(read().draws, first_end);
  EXPECT_TRUE(same_draws(read(), unbroken(kQuick + "--seed 3 " + higher)));
}

TEST_F(Runs, AFinishedRunIsLeftAloneAndADifferentOneNeedsForce) {
  const std::string same = kRun + "-o r.h5 --warmup 5 ";
  expect_status(0, same + "--draws 20 --seed 1");
  const std::string before = bytes_of(folder / "r.h5");
  expect_status(0, same + "--draws 20");
  expect_status(0, same + "--draws 10");
  expect_status(0, "resume r.h5");
  EXPECT_THAT(expect_status(2, same + "--seed 2"), AllOf(HasSubstr("seed"), HasSubstr("--force")));
  EXPECT_THAT(expect_status(2, same + "--chains 2"), HasSubstr("chains"));
  EXPECT_THAT(expect_status(2, same + "--max-components 2"), HasSubstr("max-components"));
  EXPECT_THAT(expect_status(2, same + "--set nucleotide_frequencies=.1,.2,.3,.4"), HasSubstr("fixed_values"));
  EXPECT_THAT(expect_status(2, kRun + "-o r.h5 --warmup 6"), HasSubstr("warm-up"));
  expect_status(2, same + "--force --set nosuch=1");
  put_bytes(folder / "tree.nwk", "((a,c),(b,d),e);\n");
  EXPECT_THAT(expect_status(2, same), HasSubstr("tree"));
  EXPECT_EQ(bytes_of(folder / "r.h5"), before);
  EXPECT_FALSE(has_parts());

  expect_status(0, same + "--draws 10 --force");
  EXPECT_EQ(read().draws, 10);
}

TEST_F(Runs, AFileThatIsNoRunIsKept) {
  put_bytes(folder / "notes.txt", "a year's work");
  EXPECT_THAT(expect_status(2, kRun + "-o notes.txt"), AllOf(HasSubstr("not a CodonBayes run"), HasSubstr("--force")));
  EXPECT_EQ(bytes_of(folder / "notes.txt"), "a year's work");
  EXPECT_THAT(expect_status(2, "resume r.h5"), HasSubstr("no such run"));
  EXPECT_FALSE(has_parts());
}

TEST_F(Runs, SignalsAndTheTimeLimitSaveTheRunInOneFile) {
  std::size_t draws = 0;
  for (const int signal : {SIGTERM, SIGINT, SIGUSR1}) {
    Process process = start(kEndless + " --seed 4");
    await_draws(draws);
    EXPECT_EQ(process.stop(signal), kResumable);
    EXPECT_THAT(bytes_of(folder / "log"), HasSubstr("Stopped by SIG"));
    EXPECT_FALSE(has_parts());
    draws = read().draws;
  }
  EXPECT_THAT(expect_status(kResumable, "resume r.h5 --time-limit 0.05s"), HasSubstr("time limit"));
  ASSERT_GT(read().draws, draws);
  // Only the draws: a run that is far short of its plan keeps fewer states.
  const auto expected = unbroken("--seed 4 --warmup 5 --draws " + std::to_string(read().draws));
  EXPECT_EQ(read().chains.at(3).draws, expected.chains.at(3).draws);
}

TEST_F(Runs, KillsAtRandomMomentsChangeNothing) {
  const auto expected = unbroken(kQuick + "--seed 5");
  std::mt19937 random(1);
  int kills = 0;
  // Lives grow longer, so that the run ends on a machine of any speed.
  for (int status = kKilled; status == kKilled; ++kills) {
    Process process = start(kRun + kQuick + "-o r.h5 --seed 5 --checkpoint-every 0.005s --threads " +
                            std::to_string(1 + random() % 3));
    std::this_thread::sleep_for(1ms * (random() % (20 + 10 * kills)));
    status = process.stop(SIGKILL);
    ASSERT_THAT(status, testing::AnyOf(0, kKilled)) << bytes_of(folder / "log");
    EXPECT_THAT(bytes_of(folder / "log"), Not(HasSubstr("notice")));
  }
  EXPECT_GT(kills, 3);
  EXPECT_TRUE(same_draws(read(), expected));
  EXPECT_FALSE(has_parts());
}

TEST_F(Runs, ASecondProcessIsRefusedButADeadOneDoesNotBlock) {
  Process first = start(kEndless, "first.log");
  const std::size_t draws = await_draws(0);
  EXPECT_THAT(expect_status(2, "resume r.h5"), HasSubstr("in use"));
  EXPECT_THAT(expect_status(2, kEndless + " --force"), HasSubstr("in use"));
  await_draws(draws);
  ASSERT_EQ(first.stop(SIGKILL), kKilled);
  EXPECT_THAT(expect_status(kResumable, kEndless + " --time-limit 0.01s"), HasSubstr("Resuming"));
}

TEST_F(Runs, ADamagedCheckpointIsReportedEvenIfQuiet) {
  fs::path newest;
  for (std::size_t draws = 0; newest.empty();) {  // A kill just after a merge leaves no checkpoint.
    Process process = start(kEndless);
    await_draws(draws);
    process.stop(SIGKILL);
    draws = read().draws;
    for (const auto& part : fs::directory_iterator(folder / "r.h5.parts")) {
      if (part.path().extension() == ".checkpoint") newest = std::max(newest, part.path());
    }
  }
  fs::resize_file(newest, 100);
  EXPECT_THAT(expect_status(kResumable, "resume r.h5 --time-limit 0.01s --quiet"),
              AllOf(HasSubstr(newest.filename().string()), HasSubstr("earlier checkpoint")));
}

TEST_F(Runs, AFailedWriteExitsWithOneAndLosesOnlyWhatCameAfterTheLastCheckpoint) {
  const std::string options = kQuick + "--seed 6 --warmup 5 --draws 1000";
  const auto expected = unbroken(options);
  const std::string command = kRun + "-o r.h5 --checkpoint-every 0.01s " + options;
  // Too small for any run file, and then only for one with most of the draws.
  for (const rlim_t limit : {rlim_t{2000}, rlim_t{fs::file_size(folder / "unbroken.h5") / 2}}) {
    EXPECT_EQ(start(command, "log", limit).wait(), 1);
    EXPECT_THAT(bytes_of(folder / "log"), HasSubstr("cannot write r.h5"));
  }
  EXPECT_GT(read().draws, 0);
  expect_status(0, command);
  EXPECT_TRUE(same_draws(read(), expected));
}

}  // namespace
}  // namespace codonbayes
