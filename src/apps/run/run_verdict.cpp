#include "run_verdict.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "codonbayes/diagnostics/probabilities.hpp"
#include "codonbayes/diagnostics/shortfalls.hpp"
#include "codonbayes/mcmc/runner.hpp"
#include "progress.hpp"

namespace codonbayes {
namespace {

/// As one word of a command that can be pasted into a shell.
std::string shell_word(const std::filesystem::path& path) {
  const std::string text = path.string();
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view("_-./+").find(letter) != std::string_view::npos;
  };
  if (std::ranges::all_of(text, is_plain)) return text;
  std::string quoted = "'";
  for (const char letter : text) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
}

std::string describe_length(const Run& run) {
  return fmt::format("{} chain{} of {} draws after {} iterations of warm-up, in {} of CPU time", run.chains.size(),
                     run.chains.size() == 1 ? "" : "s", run.draws, run.warmup,
                     describe_duration(Seconds(run.cpu_seconds)));
}

std::string describe_worst(const std::vector<QuantityStatus>& statuses, Monitor monitor, const char* kind) {
  Worst worst;
  for (const auto& status : statuses) {
    if (status.quantity.monitor == monitor) worst.include(status.convergence);
  }
  if (std::isnan(worst.r_hat + worst.ess)) return {};
  return fmt::format("  {} quantities: worst R-hat {:.3f}, worst ESS {:.0f}.\n", kind, worst.r_hat, worst.ess);
}

std::string describe_failures(const std::vector<QuantityStatus>& statuses) {
  if (all_pass(statuses)) return {};
  std::vector<Assessed> all;
  all.reserve(statuses.size());
  for (const auto& status : statuses) all.push_back({status.quantity.name, status.convergence, status.assessment});
  return "  These fall short:\n" + list_shortfalls(std::move(all), "    ");
}

std::string describe_acceptance(const Acceptance& acceptance, const Schema& schema) {
  const std::vector<double>& rate = acceptance.rate;
  double sum = 0;
  std::size_t count = 0;
  std::size_t worst = 0;
  for (std::size_t index = 0; index < rate.size(); ++index) {
    if (std::isnan(rate[index])) continue;
    sum += rate[index];
    if (count++ == 0 || rate[index] < rate[worst]) worst = index;
  }
  if (count == 0) return {};
  std::string text =
      fmt::format("  Acceptance of {}: {:.1f}%", acceptance.proposal, 100 * sum / static_cast<double>(count));
  if (rate.size() > 1) {
    const auto dimension = std::ranges::find(schema.dimensions, acceptance.dimension, &Dimension::name);
    const bool labelled = dimension != schema.dimensions.end() && worst < dimension->labels.size();
    text += fmt::format(" on average, and {:.1f}% at the worst {}, {}", 100 * rate[worst], acceptance.dimension,
                        labelled ? dimension->labels[worst] : std::to_string(worst + 1));
  }
  return text + ".\n";
}

}  // namespace

std::string run_verdict(const RunState& state, const std::vector<QuantityStatus>& statuses,
                        const std::filesystem::path& run_file) {
  const Run& run = state.run;
  const ProbabilityErrors errors = probability_errors(run.schema, run.chains);
  const bool converged = all_pass(statuses) && errors.passes();
  const char* heading = converged      ? "Converged"
                        : run.finished ? "Finished, but not converged"
                                       : "Not converged at the maximum length";
  std::string text = fmt::format("{}: {}.\n", heading, describe_length(run));
  if (run.draws < kMinimumDraws) {
    text += "  There are too few draws to judge.\n";
  } else {
    text += describe_worst(statuses, Monitor::kHeadline, "Headline") +
            describe_worst(statuses, Monitor::kSupporting, "Supporting") + describe(errors, "  ") +
            describe_failures(statuses);
  }
  if (!state.plan.warmup && run.warmup >= kMaxWarmup)
    text += "  Warm-up ended at its limit, not because the chains agreed.\n";
  if (run.chains.size() == 1) text += "  One chain cannot show whether it has missed a part of the posterior.\n";
  for (const auto& acceptance : run.acceptance) text += describe_acceptance(acceptance, run.schema);

  const std::string file = shell_word(run_file);
  if (converged) {
    std::filesystem::path folder = std::filesystem::path(run_file).replace_extension();
    if (folder == run_file) folder += "-summary";
    return text + fmt::format("Next: codonbayes-summarize {} -o {}", file, shell_word(folder));
  }
  if (run.finished) {
    return text +
           fmt::format("To sample until it converges: codonbayes resume {} --target-ess {:g}", file, run.target_ess);
  }
  return text + fmt::format("To go on: codonbayes resume {} --max-draws {}", file, 2 * run.draws);
}

std::string stopped_verdict(const RunState& state, std::string_view cause, const std::filesystem::path& run_file) {
  return fmt::format("Stopped by {} and saved: {}.\nTo go on, repeat the command, or: codonbayes resume {}", cause,
                     describe_length(state.run), shell_word(run_file));
}

}  // namespace codonbayes
