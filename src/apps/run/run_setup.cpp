#include "run_setup.hpp"

#include <fmt/format.h>

#include <random>
#include <string>
#include <vector>

#include "codonbayes/core/error.hpp"
#include "codonbayes/diagnostics/criteria.hpp"
#include "stored_analysis.hpp"

namespace codonbayes {
namespace {

constexpr std::size_t kMostChains = 1024;
constexpr std::size_t kMostIterations = 1'000'000'000;
constexpr int kMostThreads = 4096;

template <class Number>
void check_range(const char* option, std::optional<Number> value, Number least, Number most) {
  if (value && !(*value >= least && *value <= most)) {
    throw InputError({option}, fmt::format("{} is out of range", *value),
                     fmt::format("give a number from {} to {}", least, most));
  }
}

/// Below 2^53, so that R and spreadsheets hold it exactly.
std::uint64_t draw_seed() {
  std::random_device entropy;
  return std::uniform_int_distribution<std::uint64_t>(1, 999'999'999'999)(entropy);
}

}  // namespace

void check_ranges(const RunOptions& options) {
  check_range<std::size_t>("--chains", options.chains, 1, kMostChains);
  check_range<std::size_t>("--warmup", options.warmup, 0, kMostIterations);
  check_range<std::size_t>("--draws", options.draws, 1, kMostIterations);
  check_range<std::size_t>("--max-draws", options.max_draws, 1, kMostIterations);
  check_range<double>("--target-ess", options.target_ess, 1, kMostIterations);
  check_range<int>("--threads", options.threads, 1, kMostThreads);
  if (options.draws && (options.target_ess || options.max_draws)) {
    throw InputError({"--draws"}, "a run of fixed length does not stop by --target-ess or --max-draws",
                     "give either --draws or those");
  }
}

RunState new_run(const AnalysisTexts& analysis, const RunOptions& options) {
  RunState state;
  state.run.analysis = analysis;
  state.run.seed = options.seed ? *options.seed : draw_seed();
  state.run.chains.resize(options.chains.value_or(kDefaultChains));
  state.plan.warmup = options.warmup;
  return state;
}

void expect_same_run(const Model& model, const AnalysisTexts& analysis, const RunOptions& options,
                     const RunState& stored) {
  const Run& run = stored.run;
  std::vector<std::string> changes = differences(model, analysis, run.analysis);
  if (options.seed && options.seed != run.seed) changes.push_back(fmt::format("seed (it has {})", run.seed));
  if (options.chains && options.chains != run.chains.size()) {
    changes.push_back(fmt::format("chains (it has {})", run.chains.size()));
  }
  const std::optional<std::size_t> warmup = stored.warming_up ? stored.plan.warmup : run.warmup;
  if (options.warmup ? options.warmup != warmup : stored.plan.warmup && !options.keep_warmup) {
    changes.push_back(warmup ? fmt::format("warm-up (it has {})", *warmup) : "warm-up (it finds its own)");
  }
  if (changes.empty()) return;
  throw InputError({options.output.string()},
                   fmt::format("the file holds a different analysis, which differs in: {}", fmt::join(changes, ", ")),
                   "write to another file, or replace this one with 'codonbayes run --force'");
}

RunOptions with_stored_length(RunOptions options, const RunState& stored) {
  if (!options.draws && !options.target_ess && !options.max_draws) options.draws = stored.plan.draws;
  if (!options.target_ess) options.target_ess = stored.run.target_ess;
  if (!options.max_draws) options.max_draws = stored.plan.max_draws;
  return options;
}

void plan_length(RunState& state, const RunOptions& options) {
  Run& run = state.run;
  const double target_ess = options.target_ess.value_or(kDefaultTargetEss);
  const bool asks_for_more =
      options.draws ? *options.draws > run.draws : state.plan.draws || target_ess > run.target_ess;
  if (run.finished && !asks_for_more) return;
  run.finished = false;
  run.target_ess = target_ess;
  state.plan.draws = options.draws;
  state.plan.max_draws = options.max_draws.value_or(RunPlan().max_draws);
}

}  // namespace codonbayes
