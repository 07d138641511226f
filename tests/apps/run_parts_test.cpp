#include <gmock/gmock.h>

#include <cstdlib>

#include "apps/options/cpus.hpp"
#include "apps/progress.hpp"
#include "apps/run/run_verdict.hpp"
#include "apps/stored_analysis.hpp"
#include "codonbayes/input/load.hpp"
#include "mcmc/toy_runs.hpp"
#include "store/scratch_folder.hpp"

namespace codonbayes {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

TEST(Cpus, FollowTheSchedulersAllocation) {
  unsetenv("SLURM_CPUS_PER_TASK");
  const int unlimited = usable_cpus();
  for (const auto& [text, expected] :
       {std::pair{"1", 1}, {"100000", unlimited}, {"0", unlimited}, {"many", unlimited}}) {
    setenv("SLURM_CPUS_PER_TASK", text, 1);
    EXPECT_EQ(usable_cpus(), expected) << text;
  }
  unsetenv("SLURM_CPUS_PER_TASK");
}

TEST(Cpus, FollowTheTightestQuotaAboveTheProcess) {
  const ScratchFolder folder;
  std::filesystem::create_directories(folder / "jobs/mine");
  put_bytes(folder / "jobs/mine/cpu.max", "max 100000\n");
  EXPECT_EQ(cpu_quota(folder / "", "/jobs/mine"), std::nullopt);
  put_bytes(folder / "cpu.max", "800000 100000\n");
  EXPECT_EQ(cpu_quota(folder / "", "/jobs/mine"), 8);
  put_bytes(folder / "jobs/cpu.max", "250000 100000\n");
  EXPECT_EQ(cpu_quota(folder / "", "/jobs/mine"), 3);
}

TEST(ProgressLine, GivesWhatIsKnown) {
  Progress progress{.iterations = 50, .expected_iterations = 200, .may_take_longer = true, .worst = {}};
  EXPECT_EQ(describe_progress(progress, std::nullopt), "warm-up: iteration 50");
  EXPECT_EQ(describe_progress(progress, Seconds(0.1)), "warm-up: iteration 50, over 15 s left");
  progress = {.warming_up = false, .iterations = 400, .expected_iterations = 1000, .worst = {1.0234, 87.2}};
  EXPECT_EQ(describe_progress(progress, Seconds(1)),
            "sampling: iteration 400, worst R-hat 1.023 and ESS 87, about 10 min left");
}

std::string log_of_an_hour(bool quiet) {
  const ScratchFolder folder;
  std::FILE* log = std::fopen((folder / "log").c_str(), "w");
  {
    ProgressDisplay display(log, quiet);
    for (std::size_t second = 0; second < 3600; ++second) {
      display.update({.iterations = second, .expected_iterations = 3600, .worst = {}}, Seconds(second));
    }
  }
  std::fclose(log);
  return bytes_of(folder / "log");
}

TEST(ProgressLine, ComesAboutOnceAMinuteInALogAndNeverIfQuiet) {
  const std::string log = log_of_an_hour(false);
  EXPECT_THAT(std::ranges::count(log, '\n'), AllOf(testing::Ge(60), testing::Le(80)));
  EXPECT_THAT(log, Not(HasSubstr("\r")));
  EXPECT_THAT(log_of_an_hour(true), IsEmpty());
}

TEST(RunVerdict, NamesWhatFallsShortAndTheWorstSite) {
  Runner runner(toy_samplers({.start = 5, .stuck = true}), planned({.max_draws = 1000}));
  const RunState state = run_to_end(runner);
  EXPECT_THAT(run_verdict(state, runner.review(), "Jo's gene.h5"),
              AllOf(HasSubstr("Not converged"), HasSubstr("level: R-hat"), Not(HasSubstr("length[")),
                    HasSubstr("Warm-up ended at its limit"),
                    HasSubstr("histories: 75.0% on average, and 50.0% at the worst site, 2."),
                    HasSubstr(R"(resume 'Jo'\''s gene.h5' --max-draws 2000)")));
}

TEST(StoredAnalysis, RebuildsSettingsAndGivesALaterOptionItsDefault) {
  const ScratchFolder folder;
  const InputFiles files{folder / "gene.fasta", folder / "tree.nwk"};
  put_bytes(files.alignment, ">a\nATG\n>b\nATA\n");
  put_bytes(files.tree, "(a,b);");
  Notices notices;
  Model model;
  model.name = "toy";
  model.options = {{"flag", false, ""}, {"whole", 1L, ""}, {"real", 0.5, ""}, {"word", std::string("a"), ""}};
  const Analysis analysis{load_dataset(files, notices),
                          {{"flag", true}, {"whole", 3L}, {"real", 2.0}, {"word", std::string("b")}},
                          {{"kappa", {0.1 + 0.2, 1e-300}}}};
  const AnalysisTexts stored = analysis_texts(model, analysis);
  const Model older = model;
  model.options.push_back({"later", 7L, ""});

  Analysis rebuilt = stored_analysis(model, stored, "r.h5");
  Settings expected = analysis.settings;
  expected["later"] = 7L;
  EXPECT_EQ(rebuilt.settings, expected);
  EXPECT_EQ(rebuilt.fixed, analysis.fixed);
  EXPECT_THAT(differences(model, analysis_texts(model, rebuilt), stored), IsEmpty());
  rebuilt.settings["later"] = 8L;
  EXPECT_THAT(differences(model, analysis_texts(model, rebuilt), stored), ElementsAre("later"));
  EXPECT_THAT([&] { std::ignore = stored_analysis(older, analysis_texts(model, rebuilt), "r.h5"); },
              testing::ThrowsMessage<InputError>(HasSubstr("'later'")));
}

}  // namespace
}  // namespace codonbayes
