#include "run_command.hpp"

#include <fmt/core.h>
#include <sysexits.h>

#include <ctime>
#include <string>
#include <utility>

#include "codonbayes/core/error.hpp"
#include "codonbayes/mcmc/runner.hpp"
#include "codonbayes/numeric/parallel.hpp"
#include "codonbayes/store/read.hpp"
#include "codonbayes/store/run_store.hpp"
#include "options/cpus.hpp"
#include "progress.hpp"
#include "run_hooks.hpp"
#include "run_setup.hpp"
#include "run_verdict.hpp"
#include "signals.hpp"
#include "stored_analysis.hpp"

namespace codonbayes {
namespace {

/// One process's work on a run.
class RunJob {
 public:
  RunJob(const RunOptions& options, const RunHooks& hooks)
      : options_(options),
        hooks_(hooks),
        threads_(options.threads ? *options.threads : usable_cpus()),
        display_(stderr, options.quiet),
        store_(options.output, options.force, notices_) {}

  std::optional<RunState> load() {
    std::optional<RunState> stored = store_.load();
    print_notices();
    return stored;
  }

  int carry_out(const Model& model, const Analysis& analysis, RunState state) {
    int status = 0;
    with_threads(threads_, [&] {
      Samplers samplers = make_samplers(model, analysis, state);
      const bool was_finished = state.run.finished;
      const std::string opening = describe_start(model, state);
      earlier_cpu_seconds_ = state.run.cpu_seconds;
      Runner runner(std::move(samplers), std::move(state));
      // Writing at once records the seed and the plan, and finds a full disk before any time is spent.
      if (!was_finished) store_.merge(snapshot(runner));
      hooks_.on_saved(runner.state());
      print_notices();
      if (!options_.quiet) display_.print(opening);
      status = runner.ended() ? conclude(runner) : sample(runner);
    });
    return status;
  }

 private:
  Samplers make_samplers(const Model& model, const Analysis& analysis, const RunState& state) {
    const Run& run = state.run;
    Samplers samplers(run.chains.size());
    parallel_for(samplers.size(), [&](std::size_t chain) {
      samplers[chain] = model.make_sampler(analysis, {.seed = run.seed, .chain = chain});
    });
    if (state.checkpoints.empty()) return samplers;
    if (!same_variables(run.schema, samplers.front()->schema())) {
      throw InputError({options_.output.string()},
                       fmt::format("the run is from CodonBayes {}, whose model kept other variables", run.version),
                       "resume it with that version, or start afresh with 'codonbayes run --force'");
    }
    if (run.version != CODONBAYES_VERSION && !run.finished) {
      notices_.push_back(
          fmt::format("The run is from CodonBayes {}; its further draws may differ from that version's.", run.version));
    }
    return samplers;
  }

  [[nodiscard]] std::string describe_start(const Model& model, const RunState& state) const {
    const Run& run = state.run;
    const std::string file = options_.output.string();
    if (run.finished) return fmt::format("{} already has all that was asked for.", file);
    return fmt::format("{}: {}, {} chain{} on {} thread{}, seed {}.",
                       state.checkpoints.empty() ? "Starting " + file
                                                 : fmt::format("Resuming {} at iteration {}", file, state.iterations()),
                       model.name, run.chains.size(), run.chains.size() == 1 ? "" : "s", threads_,
                       threads_ == 1 ? "" : "s", run.seed);
  }

  int sample(Runner& runner) {
    Seconds next_checkpoint = elapsed() + options_.checkpoint_every;
    const auto go_on = [&](const Progress& progress) {
      display_.update(progress, elapsed());
      return cause_to_stop().empty() && elapsed() < next_checkpoint;
    };
    // At least one step, so that even a job with no time to spare gets somewhere.
    do {
      runner.advance(go_on);
      if (runner.ended() || (cause_to_stop().empty() && elapsed() < next_checkpoint)) continue;
      // Also before stopping: this is quicker than the merge, which a scheduler may not wait for.
      const Seconds before = elapsed();
      store_.checkpoint(snapshot(runner));
      hooks_.on_saved(runner.state());
      saving_ += elapsed() - before;
      ++checkpoints_;
      next_checkpoint = elapsed() + options_.checkpoint_every;
    } while (!runner.ended() && cause_to_stop().empty());

    const Seconds before = elapsed();
    const RunState& state = snapshot(runner);
    store_.merge(state);
    hooks_.on_saved(state);
    if (checkpoints_ > 0 && !options_.quiet) {
      display_.print(fmt::format("{} checkpoint{} took {:.2f} s of {}, and writing the run file {:.2f} s.",
                                 checkpoints_, checkpoints_ == 1 ? "" : "s", saving_.count(), describe_duration(before),
                                 (elapsed() - before).count()));
    }
    if (runner.ended()) return conclude(runner);
    display_.print(hooks_.closing_words ? hooks_.closing_words(state, cause_to_stop())
                                        : stopped_verdict(state, cause_to_stop(), options_.output));
    return EX_TEMPFAIL;
  }

  int conclude(Runner& runner) {
    const RunState& state = runner.state();
    if (!options_.quiet || !state.run.finished) {
      display_.print(hooks_.closing_words ? hooks_.closing_words(state, {})
                                          : run_verdict(state, runner.review(), options_.output));
    }
    return state.run.finished ? 0 : EX_TEMPFAIL;
  }

  const RunState& snapshot(Runner& runner) const {
    RunState& state = runner.snapshot();
    state.run.version = CODONBAYES_VERSION;
    state.run.cpu_seconds = earlier_cpu_seconds_ + static_cast<double>(std::clock() - cpu_start_) / CLOCKS_PER_SEC;
    return state;
  }

  [[nodiscard]] Seconds elapsed() const { return std::chrono::steady_clock::now() - start_; }

  [[nodiscard]] std::string_view cause_to_stop() const {
    if (options_.time_limit && elapsed() >= *options_.time_limit) return "the time limit";
    const std::string_view signal = StopSignals::received();
    return signal.empty() ? hooks_.cause_to_stop() : signal;
  }

  /// They tell of lost work, so --quiet does not hide them.
  void print_notices() {
    for (const auto& notice : std::exchange(notices_, {})) {
      display_.print("notice: " + notice);
      if (options_.on_notice) options_.on_notice(notice);
    }
  }

  const RunOptions& options_;
  const RunHooks& hooks_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::clock_t cpu_start_ = std::clock();
  double earlier_cpu_seconds_ = 0;
  std::size_t checkpoints_ = 0;
  Seconds saving_{0};  ///< Spent on them.
  int threads_;
  StopSignals signals_;
  ProgressDisplay display_;
  Notices notices_;
  RunStore store_;
};

}  // namespace

int run_command(const Model& model, const Analysis& analysis, const RunOptions& options) {
  return run_command(model, analysis, options, {});
}

int resume_command(const RunOptions& options) { return resume_command(options, {}); }

int run_command(const Model& model, const Analysis& analysis, const RunOptions& options, const RunHooks& hooks) {
  check_ranges(options);
  RunJob job(options, hooks);
  AnalysisTexts texts = analysis_texts(model, analysis);
  texts.insert(hooks.texts.begin(), hooks.texts.end());
  std::optional<RunState> stored;
  try {
    stored = job.load();
  } catch (const UnreadableRun& error) {
    const Fault& fault = error.faults().front();
    throw InputError(fault.where, fault.cause, "write to another file, or replace this one with --force");
  }
  if (stored) expect_same_run(model, texts, options, *stored);
  RunState state = stored ? std::move(*stored) : new_run(texts, options);
  plan_length(state, options);
  return job.carry_out(model, analysis, std::move(state));
}

int resume_command(const RunOptions& options, const RunHooks& hooks) {
  check_ranges(options);
  RunJob job(options, hooks);
  std::optional<RunState> stored = job.load();
  if (!stored) {
    throw InputError({options.output.string()}, "there is no such run",
                     "check the path, or start it with 'codonbayes run'");
  }
  const AnalysisTexts& texts = stored->run.analysis;
  const Model& model = stored_model(texts, options.output);
  const Analysis analysis = stored_analysis(model, texts, options.output);
  expect_same_run(model, texts, options, *stored);
  plan_length(*stored, with_stored_length(options, *stored));
  return job.carry_out(model, analysis, std::move(*stored));
}

}  // namespace codonbayes
