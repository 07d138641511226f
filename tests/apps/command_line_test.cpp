#include <gmock/gmock.h>

#include <sstream>

#include "apps/options/request.hpp"
#include "apps/programs.hpp"
#include "store/scratch_folder.hpp"

namespace codonbayes {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

/// The real commands and options, with two made-up models. Nothing is performed.
class CommandLine : public testing::Test {
 protected:
  CommandLine() {
    models_[0].name = "plain";
    models_[0].options = {
        {"classes", 3L, "", 1, 10}, {"keep-root", false, ""}, {"prior-rate-mean", 0.5, "", 0, 100}, {"form", "gy", ""}};
    models_[0].tables = {"profiles"};
    models_[1].name = "dated";
    models_[1].options = {{"fixed-ages", false, ""}};
    models_[1].tables = {"traits"};
    models_[1].uses_root = models_[1].uses_marks = true;
  }

  /// `settings`, if not empty, becomes the file of `--config`.
  Request parse(const std::string& line, const std::string& settings = "") const {
    std::vector<std::string> words{"codonbayes"};
    std::istringstream in(line);
    for (std::string word; in >> word;) words.push_back(word);
    put_bytes(folder_ / "s.toml", settings);
    if (!settings.empty()) words.insert(words.end(), {"--config", folder_ / "s.toml"});
    std::vector<const char*> argv;
    argv.reserve(words.size());
    for (const auto& word : words) argv.push_back(word.c_str());

    Request parsed;
    Program program = main_program(models_);
    for (Command& command : program.commands) {
      command.perform = [&](const Request& request) {
        parsed = request;
        return 0;
      };
    }
    EXPECT_EQ(run_program(program, static_cast<int>(argv.size()), argv.data()), 0);
    return parsed;
  }

  [[nodiscard]] std::string refusal(const std::string& line, const std::string& settings = "") const {
    try {
      parse(line, settings);
    } catch (const InputError& error) {
      return error.what();
    }
    return "accepted";
  }

  std::vector<Model> models_{2};
  ScratchFolder folder_;
};

TEST_F(CommandLine, LeavesOutWhatWasNotGiven) {
  const Request request = parse("run a.fa t.nwk -o r.h5");
  EXPECT_THAT(request.arguments, ElementsAre("a.fa", "t.nwk"));
  EXPECT_EQ(request.model->name, "plain");
  EXPECT_EQ(analysis_of(request, {}).settings, models_[0].default_settings());
  const RunOptions options = run_options(request);
  EXPECT_FALSE(options.seed || options.chains || options.draws || options.target_ess || options.time_limit ||
               options.force);
}

TEST_F(CommandLine, PassesOnTheOptionsOfARun) {
  const RunOptions options = run_options(
      parse("run --chains 2 a t -o r --warmup 0 --max-draws 1e5 --target-ess=50.5 --time-limit 1h30m --threads 3 "
            "--checkpoint-every 0.5 --seed 18446744073709551615 --force --quiet"));
  EXPECT_EQ(options.chains, 2);
  EXPECT_EQ(options.warmup, 0);
  EXPECT_EQ(options.max_draws, 100'000);
  EXPECT_EQ(options.target_ess, 50.5);
  EXPECT_EQ(options.time_limit, std::chrono::minutes(90));
  EXPECT_EQ(options.checkpoint_every, std::chrono::milliseconds(500));
  EXPECT_EQ(options.threads, 3);
  EXPECT_EQ(options.seed, std::numeric_limits<std::uint64_t>::max());
  EXPECT_TRUE(options.force && options.quiet);
}

TEST_F(CommandLine, BuildsTheAnalysisFromTheModelsOptions) {
  const Analysis analysis = analysis_of(parse("likelihood --set kappa=2 a --keep-root t --classes 4 --prior-rate-mean "
                                              "2 --form mg --set base-freqs=.25,-1e-1"),
                                        {});
  EXPECT_EQ(analysis.settings,
            (Settings{{"classes", 4L}, {"keep-root", true}, {"prior-rate-mean", 2.0}, {"form", "mg"}}));
  EXPECT_EQ(analysis.fixed, (Arrays{{"kappa", {2}}, {"base_freqs", {0.25, -0.1}}}));
}

TEST_F(CommandLine, NamesTheCauseOfBadUsage) {
  for (const auto& [line, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "codonbayes --help"},
           {"simulte t", "did you mean 'simulate'?"},
           {"--quiet check a t", "options go after the command"},
           {"check a", "TREE is required"},
           {"check a t extra", "'extra' is one argument too many"},
           {"check a t --set a=1 b=2", "a --set of its own"},
           {"run a t", "add -o RUN.h5"},
           {"run a t -o r --chians 2", "did you mean '--chains'?"},
           {"run a t -o r --chains 2 --chains 3", "--chains: error: it is given more than once"},
           {"run a t -o r --chains 2.5", "a whole number from 1"},
           {"run a t -o r --seed -1", "seed cannot be '-1'"},
           {"run a t -o r --target-ess nan", "target-ess cannot be 'nan'"},
           {"run a t -o r --time-limit 23:00", "a time such as"},
           {"run a t -o r --time-limit 1h30", "a time such as"},
           {"run a t -o r --classes 11", "from 1 to 10"},
           {"run a t -o r --model date", "did you mean 'dated'?"},
           {"run a t -o r --fixed-ages", "the model plain would ignore fixed-ages"},
           {"run a t -o r --traits x", "the model plain would ignore traits"},
           {"run a t -o r --set kappa", "not NAME=VALUE"},
           {"run a t -o r --set f=1,,2", "value 2 of f"},
           {"run a t -o r --set f=1 --set f=2", "f is set twice"},
           {"run a t -o r --config nosuch", "there is no such settings file"},
           {"run a t -o r --config ./nosuch.toml", "No such file"},
           {"resume r --classes 2", "no such option"}}) {
    EXPECT_THAT(refusal(line), HasSubstr(cause)) << line;
  }
}

TEST_F(CommandLine, CheckTakesTablesThatTheModelDoesNotUse) {
  const InputFiles files = input_files(parse("check a t --traits x --calibrations y --genetic-code 2 --mask-stops"));
  EXPECT_EQ(files.traits, "x");
  EXPECT_EQ(files.calibrations, "y");
  EXPECT_EQ(files.genetic_code, 2);
  EXPECT_TRUE(files.mask_stops);
}

TEST_F(CommandLine, EachForegroundIsAClassInTheOrderGiven) {
  const auto classes = [&](const std::string& options, const std::string& settings = "") {
    return input_files(parse("run a t -o r --model dated " + options, settings)).foregrounds;
  };
  EXPECT_THAT(classes("--foreground a,b --foreground-clade c,d --foreground e"),
              ElementsAre(Foreground{{"a", "b"}}, Foreground{{"c", "d"}, true}, Foreground{{"e"}}));
  for (const char* options : {"--foreground a,b --foreground-clade", "--foreground-clade --foreground a,b"}) {
    EXPECT_THAT(classes(options), ElementsAre(Foreground{{"a", "b"}, true}));
  }
  const std::string settings = "foreground-clade = 'x, y'\nforeground = 'z'";
  EXPECT_THAT(classes("", settings), ElementsAre(Foreground{{"x", "y"}, true}, Foreground{{"z"}}));
  EXPECT_THAT(classes("--foreground a", settings), ElementsAre(Foreground{{"a"}}));
  EXPECT_THAT(classes("--foreground a", "foreground-clade = true"), ElementsAre(Foreground{{"a"}, true}));
  EXPECT_THAT(classes("--foreground-clade", "foreground = 'z'"), ElementsAre(Foreground{{"z"}, true}));
  EXPECT_THAT([&] { classes("--foreground-clade"); }, testing::ThrowsMessage<InputError>(HasSubstr("no taxa")));
}

TEST_F(CommandLine, OnlyModelsThatReadTheRootOrMarksTakeTheirOptions) {
  for (const std::string option : {"outgroup", "foreground", "foreground-clade"}) {
    EXPECT_THAT(refusal("run a t -o r --" + option + " x"), HasSubstr("plain would ignore " + option));
    EXPECT_EQ(refusal("check a t --" + option + " x"), "accepted");
    EXPECT_THAT(refusal("check a t --" + option + " x,"), HasSubstr("cannot be 'x,'"));
  }
  EXPECT_THAT(refusal("check a t --foreground x --foreground ,"), HasSubstr("cannot be ','"));
  EXPECT_THAT(input_files(parse("simulate t -o d --model dated --outgroup x,y")).outgroup, ElementsAre("x", "y"));
}

TEST_F(CommandLine, AModelsTableAppliesOnlyUnderThatModel) {
  const std::string settings =
      "chains = 2\n[set]\nkappa = 1\n"
      "[plain]\nclasses = 5\nform = 'mg'\nchains = 3\n[plain.prior]\nrate-mean = 7\n[plain.set]\nkappa = 2\nmu = 3\n"
      "[dated]\nfixed-ages = true\n";
  const Request plain = parse("run a t -o r --classes 6", settings);
  EXPECT_EQ(analysis_of(plain, {}).settings,
            (Settings{{"classes", 6L}, {"keep-root", false}, {"prior-rate-mean", 7.0}, {"form", "mg"}}));
  EXPECT_EQ(analysis_of(plain, {}).fixed, (Arrays{{"kappa", {2}}, {"mu", {3}}}));
  EXPECT_EQ(run_options(plain).chains, 3);

  const Request dated = parse("run a t -o r", "model = 'dated'\n" + settings);
  EXPECT_EQ(analysis_of(dated, {}).settings, (Settings{{"fixed-ages", true}}));
  EXPECT_EQ(analysis_of(dated, {}).fixed, (Arrays{{"kappa", {1}}}));
  EXPECT_EQ(run_options(dated).chains, 2);
  EXPECT_THAT(dated.notices, testing::IsEmpty());
  EXPECT_THAT(parse("resume r", settings).notices, ElementsAre(HasSubstr("[plain], [dated]")));
}

constexpr const char* kSettings = R"(
classes = 5
keep_root = true
profiles = "tables/p.tsv"
draws = 1e3
time-limit = "2d"
[prior]
rate_mean = 7
[set]
kappa = 2
base-freqs = [0.5, 1]
)";

TEST_F(CommandLine, ReadsASettingsFile) {
  const Request request = parse("run a t -o r", kSettings);
  const Analysis analysis = analysis_of(request, {});
  EXPECT_EQ(analysis.settings,
            (Settings{{"classes", 5L}, {"keep-root", true}, {"prior-rate-mean", 7.0}, {"form", "gy"}}));
  EXPECT_EQ(analysis.fixed, (Arrays{{"kappa", {2}}, {"base_freqs", {0.5, 1}}}));
  EXPECT_EQ(input_files(request).profiles, folder_ / "tables/p.tsv");
  EXPECT_EQ(run_options(request).draws, 1000);
  EXPECT_EQ(run_options(request).time_limit, std::chrono::hours(48));
}

TEST_F(CommandLine, WinsOverASettingsFile) {
  const Request request =
      parse("run a t -o r --classes 2 --keep-root=false --profiles q --set kappa=3 --target-ess 9", kSettings);
  const Analysis analysis = analysis_of(request, {});
  EXPECT_EQ(analysis.settings,
            (Settings{{"classes", 2L}, {"keep-root", false}, {"prior-rate-mean", 7.0}, {"form", "gy"}}));
  EXPECT_EQ(analysis.fixed, (Arrays{{"kappa", {3}}, {"base_freqs", {0.5, 1}}}));
  EXPECT_EQ(input_files(request).profiles, "q");
  EXPECT_EQ(run_options(request).target_ess, 9);
  EXPECT_FALSE(run_options(request).draws);
}

TEST_F(CommandLine, SaysWhichSettingsAreForOtherCommands) {
  EXPECT_THAT(parse("check a t", kSettings).notices, ElementsAre(HasSubstr(": draws, time-limit.")));
  EXPECT_THAT(parse("resume r", kSettings).notices, ElementsAre(AllOf(HasSubstr("classes"), HasSubstr("[set]"))));
}

TEST_F(CommandLine, NamesTheLineAndTheCauseOfABadSetting) {
  for (const auto& [settings, cause] : std::vector<std::pair<std::string, std::string>>{
           {"\nclases = 2", "did you mean 'classes'?"},
           {"[prior]\nrate_men = 2", "did you mean 'rate-mean'?"},
           {"\nclasses = \"2\"", "from 1 to 10, without quotes"},
           {"\nclasses = true", "a whole number"},
           {"\nclasses = [2]", "cannot be a list"},
           {"\nclasses = 0", "from 1 to 10"},
           {"\nchains = 0", "chains cannot be 0"},
           {"\nkeep-root = 1", "true or false"},
           {"\nform = 1", "text in quotes"},
           {"\nprofiles = ''", "a path"},
           {"\nprior-rate-mean = nan", "from 0 to 100"},
           {"\nclasses 2", "not TOML"},
           {"\n[priors]", "no table [priors]"},
           {"\n[date]", "did you mean 'dated'?"},
           {"\n[dated.plain]", "no table [dated.plain]"},
           {"[dated]\nclasses = 2", "the model dated would ignore classes"},
           {"[dated]\nfixed-ages = 2", "true or false"},
           {"[dated]\nmodel = 'dated'", "stands in the table [dated]"},
           {"[plain]\noutgroup = 'x'", "the model plain would ignore outgroup"},
           {"\nset = 'kappa=2'", "must be a table"},
           {"[set]\nclasses = 2", "stands in the table [set]"},
           {"[prior]\nclasses = 2", "stands in the table [prior]"},
           {"[set]\nkappa = '2'", "not a number"},
           {"[set]\nkappa = true", "not a number"},
           {"[set]\nkappa = [1, inf]", "not a number"},
           {"keep-root = true\nkeep_root = false", "given twice"},
           {"model = 'dated'\nclasses = 2", "the model dated would ignore classes"},
           {"\ntraits = 'x'", "the model plain would ignore traits"}}) {
    EXPECT_THAT(refusal("likelihood a t", settings), AllOf(HasSubstr("s.toml:2"), HasSubstr(cause))) << settings;
  }
}

TEST_F(CommandLine, ListsAllFaultsOfASettingsFile) {
  EXPECT_THAT(refusal("check a t", "zzz = 1\nclasses = 0"), testing::ContainsRegex("toml:1: .*zzz.*toml:2: .*classes"));
}

TEST_F(CommandLine, RefusesASettingsFileThatIsHugeOrDeep) {
  EXPECT_THAT(refusal("check a t", std::string(2'000'000, '\n')), HasSubstr("at most 1 MiB"));
  EXPECT_THAT(refusal("check a t", "a = " + std::string(60'000, '[')), HasSubstr("s.toml:1"));
  std::string dotted;
  for (int level = 0; level < 5000; ++level) dotted += "a.";
  EXPECT_THAT(refusal("check a t", dotted + "a = 1"), HasSubstr("s.toml:1"));
  EXPECT_THAT(refusal("check a t", dotted + "a.a = 1"), HasSubstr("5000 dots"));
}

}  // namespace
}  // namespace codonbayes
