// Simulation-based calibration (Talts et al. 2018). If parameters are drawn from the prior and data from them, the
// parameters are one more draw from the posterior, so their rank among a correct sampler's draws is uniform.

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <vector>

#include "apps/exit_status.hpp"
#include "apps/options/request.hpp"
#include "codonbayes/numeric/parallel.hpp"
#include "replicate.hpp"
#include "uniformity.hpp"

namespace codonbayes {
namespace {

// How often a correct sampler may fail, over all its quantities together.
constexpr double kFalseAlarms = 0.01;

Analysis prior_analysis(Request& request) {
  InputFiles files = input_files(request);
  files.tree = request.arguments.at(0);
  Dataset data = load_tree_alone(files, request.choices.get<long>("sites"), request.notices);
  print_notices(request);
  // A simulation would take given lengths as the truth, which must come from the prior.
  if (!request.choices.flag("keep-lengths")) {
    for (Node& node : data.tree.nodes) node.length.reset();
  }
  Analysis analysis = analysis_of(request, std::move(data));
  // Standardised traits would give each fit a prior that depends on its data, and is not the one they came from.
  const auto raw_traits = analysis.settings.find("prior-raw-traits");
  if (raw_traits != analysis.settings.end() &&
      (!analysis.data.traits.empty() || analysis.fixed.contains("covariance"))) {
    raw_traits->second = true;
  }
  return analysis;
}

std::vector<Ranks> run_replicates(const Request& request, const Analysis& analysis) {
  const auto whole = [&](const char* name, long otherwise) {
    return request.choices.get<long>(name).value_or(otherwise);
  };
  const ChainLength length{.warmup = whole("warmup", 200), .draws = whole("draws", 19), .thinning = whole("thin", 20)};
  const auto seed = static_cast<std::uint64_t>(whole("seed", 1));
  std::vector<Ranks> replicates(whole("replicates", 1000));
  fmt::print("{}: {} replicates of {} sites, {} iterations of warm-up, {} draws {} iterations apart, seed {}\n\n",
             request.model->name, replicates.size(), analysis.data.alignment.sites, length.warmup, length.draws,
             length.thinning, seed);

  std::atomic<std::size_t> done = 0;
  with_threads(threads_of(request), [&] {
    parallel_for(replicates.size(), [&](std::size_t replicate) {
      replicates[replicate] = rank_truth(*request.model, analysis, length, {.seed = seed, .chain = replicate});
      const std::size_t count = ++done;
      if (count % (replicates.size() / 10) == 0 && !request.choices.flag("quiet")) {
        fmt::print(stderr, "{} of {} replicates\n", count, replicates.size());
      }
    });
  });
  return replicates;
}

/// Prints a row for each quantity that is not fixed, and returns the p-values by name.
std::map<std::string, double> tabulate(const std::vector<Ranks>& replicates) {
  fmt::print("{:<34}{:>8}{:>8}{:>10}{:>8}  {}\n", "quantity", "shift", "spread", "p", "lag 1", "ranks, in tenths");
  std::map<std::string, double> p_values;
  for (const auto& [name, first] : replicates.front()) {
    std::vector<double> positions;
    double autocorrelation = 0;
    bool varies = false;
    for (const Ranks& ranks : replicates) {
      const Rank& rank = ranks.at(name);
      positions.push_back(rank.position);
      autocorrelation += rank.autocorrelation / static_cast<double>(replicates.size());
      varies = varies || rank.varies;
    }
    if (!varies) continue;
    const auto [shift, spread, p_value] = test_uniformity(positions);
    fmt::print("{:<34}{:8.1f}{:8.1f}{:10.2g}{:8.2f}  {}\n", name, shift, spread, p_value, autocorrelation,
               histogram(positions));
    p_values[name] = p_value;
  }
  return p_values;
}

int calibrate(Request& request) {
  const Analysis analysis = prior_analysis(request);
  const std::map<std::string, double> p_values = tabulate(run_replicates(request, analysis));
  if (p_values.empty()) throw InputError({"--set"}, "no quantity varies", "fix fewer parameters");

  const double least = kFalseAlarms / static_cast<double>(p_values.size());  // Bonferroni's correction.
  const auto failed = std::ranges::count_if(p_values, [&](const auto& test) { return !(test.second >= least); });
  const auto& [worst, p_value] = *std::ranges::min_element(p_values, {}, [](const auto& test) { return test.second; });
  fmt::print("\n{}: {} of {} quantities have p below {:.2g}. The lowest is {:.2g}, for {}.\n",
             failed == 0 ? "Passed" : "Failed", failed, p_values.size(), least, p_value, worst);
  return failed == 0 ? 0 : 1;
}

Program calibration_program() {
  constexpr double kMost = 1e7;
  return {
      .name = "bench-calibration",
      .help = "Tests a model's sampler on data simulated from its prior. Exits with 1 if the ranks are not uniform.",
      .commands = {{.name = "",
                    .help = "",
                    .arguments = {{"TREE", "The tree; its branch lengths are drawn from the prior"}},
                    .options = {{"sites", Kind::kWhole, "Codons per sequence [as many as --profiles has]", 1, kMost},
                                {"replicates", Kind::kWhole, "Simulated data sets [1000]", 100, kMost},
                                {"warmup", Kind::kWhole, "Iterations before the draws [200]", 0, kMost},
                                {"draws", Kind::kWhole, "Draws among which the truth is ranked [19]", 2, kMost},
                                {"thin", Kind::kWhole, "Iterations for each draw [20]", 1, kMost},
                                {"keep-lengths", Kind::kFlag, "For a model that holds the tree's lengths fixed"}},
                    .model_use = ModelUse::kAnalysis,
                    .perform = calibrate}},
      .models = models()};
}

}  // namespace
}  // namespace codonbayes

int main(int argc, char** argv) {
  return codonbayes::exit_status_of(
      [&] { return codonbayes::run_program(codonbayes::calibration_program(), argc, argv); });
}
