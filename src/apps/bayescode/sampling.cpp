#include "sampling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <numeric>
#include <sstream>

#include "apps/run/run_hooks.hpp"
#include "apps/stored_analysis.hpp"
#include "codonbayes/mcmc/points.hpp"
#include "codonbayes/store/files.hpp"
#include "trace_file.hpp"
#include "translation.hpp"

namespace codonbayes::bayescode {
namespace {

/// BayesCode has none, but the steps on a dated tree are tuned during it.
constexpr std::size_t kWarmup = 100;
/// The trace shows the points that are saved, so this is also how far it lags.
constexpr std::chrono::seconds kTimeBetweenSaves{10};
constexpr std::chrono::milliseconds kTimeBetweenLooks{250};

/// The files beside NAME.chain: its trace, the switch that stops it, and its length.
class ChainFiles {
 public:
  explicit ChainFiles(const Call& call) : call_(call), switch_(call.chain + ".run") {}

  [[nodiscard]] RunHooks hooks() {
    return {.on_saved = [this](const RunState& state) { update(state); },
            .cause_to_stop = [this] { return is_switched_off() ? switch_ : std::string_view(); },
            .closing_words = [this](const RunState& state, std::string_view cause) { return closing(state, cause); }};
  }

  /// BayesCode's users stop a chain on purpose in this way, and their scripts go on to read it.
  [[nodiscard]] int exit_status(int of_run) const { return switched_off_ ? 0 : of_run; }

 private:
  // The first call writes the trace afresh, so that it is whole whenever an earlier process was killed.
  void update(const RunState& state) {
    const Run& run = state.run;
    if (!chain_) {
      chain_.emplace(run);
      write_text(switch_, "1");
    }
    Points added(run.draws - traced_);
    std::iota(added.begin(), added.end(), traced_);
    write_text(call_.chain + ".trace", trace_text(*chain_, added, traced_ == 0), /*append=*/traced_ > 0);
    traced_ = run.draws;

    const std::string path = call_.chain + ".param";
    replace_file(path, path + ".new",
                 fmt::format("{}\t{}\t{}\t{}\nCodonBayes\t{}\n", call_.chain, run.analysis.at(kIterationsPerPoint),
                             state.plan.draws.value_or(run.draws), run.draws, run.analysis.at("model")));
  }

  bool is_switched_off() {
    const auto now = std::chrono::steady_clock::now();
    if (switched_off_ || now < next_look_) return switched_off_;
    next_look_ = now + kTimeBetweenLooks;
    return switched_off_ = std::ifstream(switch_).peek() != '1';
  }

  [[nodiscard]] std::string closing(const RunState& state, std::string_view cause) const {
    const std::string size = fmt::format("{} has {} points", call_.chain, state.run.draws);
    if (cause.empty()) return fmt::format("{}. For more, give {} its name and a higher --until.", size, call_.program);
    return fmt::format("Stopped by {} and saved: {}. To go on, give {} its name alone.", cause, size, call_.program);
  }

  const Call& call_;
  std::string switch_;
  std::optional<Chain> chain_;
  std::size_t traced_ = 0;
  std::chrono::steady_clock::time_point next_look_;
  bool switched_off_ = false;
};

/// The most numbers that a point can have.
std::size_t numbers_in_point(const Model& model, const Analysis& analysis) {
  const auto sampler = model.make_sampler(analysis, {});
  const Schema& schema = sampler->schema();
  std::size_t components = analysis.data.profiles.size();
  for (const char* cut : {"max-components", "omega-classes"}) {
    if (analysis.settings.contains(cut))
      components = std::max<std::size_t>(components, std::get<long>(analysis.settings.at(cut)));
  }
  std::size_t numbers = 0;
  for (const std::vector<Variable>* list : {&schema.draw, &schema.state}) {
    for (const Variable& variable : *list) {
      const bool by_component = !variable.dimensions.empty() && schema.dimension(variable.dimensions[0]).labels.empty();
      numbers += schema.size_of(variable) * (by_component ? components : 1);
    }
  }
  return numbers;
}

/// Points come some hundred times as fast as BayesCode's and stay in memory, so a chain without an end gets one.
std::size_t points_that_fit(const Model& model, const Analysis& analysis) {
  constexpr std::size_t kRoom = 500'000'000;
  // A number is held once more while the file or the trace is written. Long chains took 13 to 15 bytes for each; the
  // rest is for the program and its buffers.
  constexpr std::size_t kBytesPerNumber = 20;
  constexpr std::size_t kBytesPerPoint = 4096;  // For its arrays' own records, and gaps in the heap.
  constexpr std::size_t kRound = 100;
  const std::size_t points = kRoom / (kBytesPerNumber * numbers_in_point(model, analysis) + kBytesPerPoint);
  return std::max(kRound, points / kRound * kRound);
}

std::size_t planned_points(long until, const Model& model, const Analysis& analysis) {
  if (until == 0) throw InputError({"--until"}, "a chain cannot have 0 points", "give 1 or more, or -1 for no set end");
  return until < 0 ? points_that_fit(model, analysis) : until;
}

/// BayesCode's users extend a chain by editing the third word of NAME.param.
std::optional<long> until_in_param_file(const std::string& chain) {
  const std::string path = chain + ".param";
  std::string line;
  if (!std::getline(std::ifstream(path), line)) return std::nullopt;
  // From the end, since the name can hold spaces.
  std::istringstream stream(line);
  const std::vector<std::string> words{std::istream_iterator<std::string>(stream), {}};
  const OptionSpec until{"until", Kind::kWhole, "", -1, 1e9};
  return std::get<long>(checked_value(until, {words.size() < 4 ? line : words[words.size() - 2], {path}}));
}

int resume_chain(const Call& call, RunOptions options, ChainFiles& files) {
  for (const auto& [name, given] : call.flags.options) {
    if (name == "until" || name == "threads") continue;
    throw InputError(given.where, "a new chain needs --alignment and --tree, and one that goes on keeps its settings",
                     "give both, or else only the name, with --until or --threads if wanted");
  }
  const AnalysisTexts texts = load_chain(call.chain, call.program).analysis;
  const Model& model = stored_model(texts, options.output);
  const auto until = call.flags.has("until") ? call.flags.get<long>("until") : until_in_param_file(call.chain);
  if (until) options.draws = planned_points(*until, model, stored_analysis(model, texts, options.output));
  return resume_command(options, files.hooks());
}

int start_chain(const Call& call, RunOptions options, ChainFiles& files) {
  Notices notices;
  const auto [model, analysis] = translate(call, notices);
  const long until = call.flags.get<long>("until").value_or(-1);
  options.draws = planned_points(until, *model, analysis);
  if (until < 0) {
    notices.push_back(fmt::format("Without --until, the chain ends at {} points, or once {}.run holds 0.",
                                  *options.draws, call.chain));
  }
  print_notices(notices);
  options.force = call.flags.flag("force");
  options.seed = call.flags.get<long>("seed");
  options.chains = 1;
  options.warmup = kWarmup;
  RunHooks hooks = files.hooks();
  hooks.texts[kIterationsPerPoint] = std::to_string(call.flags.get<long>("every").value_or(1));
  return run_command(*model, analysis, options, hooks);
}

}  // namespace

int sample_chain(const Call& call) {
  RunOptions options{.output = call.chain + ".chain"};
  // Pipelines run as many chains at once as they have cores.
  options.threads = static_cast<int>(call.flags.get<long>("threads").value_or(1));
  options.checkpoint_every = kTimeBetweenSaves;
  ChainFiles files(call);
  const bool has_inputs = call.flags.has("alignment") && call.flags.has("tree");
  return files.exit_status(has_inputs ? start_chain(call, options, files) : resume_chain(call, options, files));
}

}  // namespace codonbayes::bayescode
