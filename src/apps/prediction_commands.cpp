#include "prediction_commands.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "codonbayes/input/load.hpp"
#include "codonbayes/report/page.hpp"
#include "codonbayes/summary/cross_validation.hpp"
#include "options/request.hpp"
#include "reports.hpp"
#include "stored_analysis.hpp"

namespace codonbayes {
namespace {

constexpr std::array kPredictionsOnRequest{"all-changes", "ancestors", "substitutions", "replicates"};

/// The first that was asked for, or nothing.
std::string asked_prediction(const Choices& choices) {
  for (const std::string name : kPredictionsOnRequest) {
    if (name == "replicates" ? choices.has(name) : choices.flag(name)) return "--" + name;
  }
  return {};
}

std::size_t states_wanted(const Choices& choices) { return choices.get<long>("states").value_or(kDefaultStates); }

/// The work can take minutes, so a folder that will be refused is refused first.
void refuse_before_work(const Choices& choices, const std::string& fingerprint) {
  if (!choices.flag("force")) refuse_other_results(choices.get<std::string>("output").value(), fingerprint);
}

[[noreturn]] void refuse_without_predictor(const Posterior& posterior, const std::string& option) {
  throw InputError({posterior.name},
                   fmt::format("{} needs a run of a codon model on data, and this run of {} is not one", option,
                               posterior.analysis.at("model")),
                   "leave out the option, or this run");
}

}  // namespace

std::vector<OptionSpec> with_prediction_options(std::vector<OptionSpec> first) {
  first.insert(
      first.end(),
      {{"compare", Kind::kFlag, "Rank runs of different models on one alignment by cross-validation instead"},
       {"ancestors", Kind::kFlag, "Reconstruct the sequences of the inner nodes, with their probabilities"},
       {"substitutions", Kind::kFlag, "Give the expected substitutions of each branch and site"},
       {"all-changes", Kind::kFlag, "Give selection coefficients from every amino acid, not only each site's own"},
       {"replicates", Kind::kWhole, "Write this many alignments that are simulated from the posterior", 1, 10'000},
       {"states", Kind::kWhole, "Full states to use for predictions, checks and --compare [200]", 1, 1e6}});
  return first;
}

std::unique_ptr<Predictor> predictor_of(const Posterior& posterior) {
  const Model& model = stored_model(posterior.analysis, posterior.name);
  if (!model.make_predictor) return nullptr;
  return model.make_predictor(stored_analysis(model, posterior.analysis, posterior.name));
}

void refuse_unused_predictions(const Choices& choices) {
  const bool compares = choices.flag("compare");
  if (compares && choices.has("versus"))
    throw InputError({"--compare"}, "it does not go with --versus", "ask for each in a command of its own");
  const std::string asked = asked_prediction(choices);
  if (asked.empty()) return;
  if (compares || choices.has("versus")) {
    throw InputError({asked}, fmt::format("it does not go with --{}", compares ? "compare" : "versus"),
                     "summarize each run by itself for its predictions");
  }
  if (!choices.has("output")) throw InputError({asked}, "no place is given for the results", "add -o DIR");
}

void predict(Request& request, const Posterior& posterior, const Reference& reference, Summary& summary) {
  const Choices& choices = request.choices;
  const std::string asked = asked_prediction(choices);
  refuse_before_work(choices, summary.results.fingerprint);
  try {
    const std::unique_ptr<Predictor> predictor = predictor_of(posterior);
    if (!predictor && !asked.empty()) refuse_without_predictor(posterior, asked);
    if (!predictor) return;
    add_predictions(posterior, from_texts(posterior.analysis), *predictor,
                    {.states = states_wanted(choices),
                     .all_changes = choices.flag("all-changes"),
                     .ancestors = choices.flag("ancestors"),
                     .substitutions = choices.flag("substitutions"),
                     .replicates = static_cast<std::size_t>(choices.get<long>("replicates").value_or(0)),
                     .reference = reference},
                    summary);
  } catch (const InputError& error) {
    if (!asked.empty()) throw;
    request.notices.push_back(fmt::format("There are no predictions or checks: {}.", error.faults().front().cause));
  }
  if (choices.flag("all-changes") && !summary.results.files.contains("selection.tsv"))
    request.notices.emplace_back("--all-changes is not used: this model gives the sites no fitnesses of their own.");
}

Summary compare_posteriors(const Request& request, std::span<const Posterior> posteriors) {
  std::vector<std::unique_ptr<Predictor>> predictors;
  std::vector<Candidate> candidates;
  for (const Posterior& posterior : posteriors) {
    predictors.push_back(predictor_of(posterior));
    if (!predictors.back()) refuse_without_predictor(posterior, "--compare");
    candidates.push_back({&posterior, predictors.back().get()});
  }
  refuse_before_work(request.choices, cross_validation_fingerprint(candidates));
  Summary summary = cross_validate(candidates, states_wanted(request.choices),
                                   chosen_reference(request, from_texts(posteriors.front().analysis)));
  summary.results.files[kReportFile] = page_of_comparison(posteriors, summary);
  return summary;
}

}  // namespace codonbayes
