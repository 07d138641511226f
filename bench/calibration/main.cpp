// Simulation-based calibration (Talts et al. 2018). If parameters are drawn from the prior and data from them, the
// parameters are one more draw from the posterior, so their rank among a correct sampler's draws is uniform.

#include <fmt/core.h>

#include <algorithm>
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

std::vector<Replicate> run_replicates(const Request& request, const Analysis& analysis) {
  const auto whole = [&](const char* name, long otherwise) {
    return request.choices.get<long>(name).value_or(otherwise);
  };
  const ChainLength length{
      .least_warmup = whole("warmup", 100), .draws = whole("draws", 10), .most_thinning = whole("max-thin", 100)};
  const auto seed = static_cast<std::uint64_t>(whole("seed", 1));
  const auto first = static_cast<std::size_t>(whole("first", 0));
  std::vector<Replicate> replicates(whole("replicates", 200));
  with_threads(threads_of(request), [&] {
    parallel_for(replicates.size(), [&](std::size_t index) {
      const Replicate& done = replicates[index] =
          run_replicate(*request.model, analysis, length, {.seed = seed, .chain = first + index});
      if (request.choices.flag("quiet")) return;
      fmt::print(stderr, "replicate {}: true tree length {:.3g}, thinning {}{}, rank of the length {:.2f}\n",
                 first + index, done.tree_length, done.thinning, done.is_capped ? " (capped)" : "",
                 done.ranks.at("tree_length").position);
    });
  });

  std::vector<long> thinnings(replicates.size());
  std::ranges::transform(replicates, thinnings.begin(), &Replicate::thinning);
  std::ranges::sort(thinnings);
  fmt::print("{}: {} replicates of {} sites, {} draws, seed {}. Thinning: median {}, capped at {} in {}.\n\n",
             request.model->name, replicates.size(), analysis.data.alignment.sites, length.draws, seed,
             thinnings[thinnings.size() / 2], length.most_thinning,
             std::ranges::count_if(replicates, &Replicate::is_capped));
  return replicates;
}

using PValues = std::map<std::string, double>;

/// Prints a row for each quantity that is not fixed.
void tabulate_ranks(const std::vector<Replicate>& replicates, PValues& p_values) {
  fmt::print("{:<50}{:>8}{:>8}{:>10}{:>8}  {}\n", "quantity", "shift", "spread", "p", "lag 1", "ranks, in tenths");
  for (const auto& [name, first] : replicates.front().ranks) {
    std::vector<double> positions;
    double autocorrelation = 0;
    bool varies = false;
    for (const Replicate& replicate : replicates) {
      const Rank& rank = replicate.ranks.at(name);
      positions.push_back(rank.position);
      autocorrelation += rank.autocorrelation / static_cast<double>(replicates.size());
      varies = varies || rank.varies;
    }
    if (!varies) continue;
    const auto [shift, spread, p_value] = test_uniformity(positions);
    fmt::print("{:<50}{:8.1f}{:8.1f}{:10.2g}{:8.2f}  {}\n", name, shift, spread, p_value, autocorrelation,
               histogram(positions));
    p_values[name] = p_value;
  }
}

void tabulate_probabilities(const std::vector<Replicate>& replicates, PValues& p_values) {
  for (const auto& [name, first] : replicates.front().forecasts) {
    std::vector<Forecasts> forecasts;
    forecasts.reserve(replicates.size());
    for (const Replicate& replicate : replicates) forecasts.push_back(replicate.forecasts.at(name));
    const auto [shift, spread, p_value] = test_reliability(forecasts);
    fmt::print("\n{:<50}{:8.1f}{:8.1f}{:10.2g}\n{}", name, shift, spread, p_value, reliability_table(forecasts));
    p_values[name] = p_value;

    // The data alone decide what is capped, so either kind is calibrated by itself if its chains have mixed.
    for (const bool capped : {false, true}) {
      forecasts.clear();
      for (const Replicate& replicate : replicates) {
        if (replicate.is_capped == capped) forecasts.push_back(replicate.forecasts.at(name));
      }
      fmt::print("  The {} that were {}capped: p = {:.2g}\n", forecasts.size(), capped ? "" : "not ",
                 test_reliability(forecasts).p_value);
    }
  }
}

int calibrate(Request& request) {
  const Analysis analysis = prior_analysis(request);
  const std::vector<Replicate> replicates = run_replicates(request, analysis);
  PValues p_values;
  tabulate_ranks(replicates, p_values);
  tabulate_probabilities(replicates, p_values);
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
                                {"replicates", Kind::kWhole, "Simulated data sets [200]", 1, kMost},
                                {"first", Kind::kWhole, "The number of the first, to look at one again [0]", 0, kMost},
                                {"warmup", Kind::kWhole, "Least iterations before the draws [100]", 20, kMost},
                                {"draws", Kind::kWhole, "Draws among which the truth is ranked [10]", 2, kMost},
                                {"max-thin", Kind::kWhole, "Most iterations for each draw [100]", 1, kMost},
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
