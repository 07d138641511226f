#include "commands.hpp"

#include <fmt/format.h>
#include <sysexits.h>

#include <algorithm>
#include <cstdio>

#include "codonbayes/blocks/dating.hpp"
#include "codonbayes/input/describe.hpp"
#include "codonbayes/numeric/parallel.hpp"
#include "codonbayes/parameters/layout_options.hpp"
#include "codonbayes/report/page.hpp"
#include "codonbayes/store/read.hpp"
#include "codonbayes/summary/comparison.hpp"
#include "codonbayes/summary/summary.hpp"
#include "fit/fit_command.hpp"
#include "fit/fit_extras.hpp"
#include "options/idle_options.hpp"
#include "options/request.hpp"
#include "prediction_commands.hpp"
#include "random_tree.hpp"
#include "reports.hpp"
#include "run/run_setup.hpp"
#include "stored_analysis.hpp"

namespace codonbayes {
namespace {

/// For a command whose arguments are the alignment and the tree.
Analysis load_analysis(Request& request) {
  InputFiles files = input_files(request);
  files.alignment = request.arguments.at(0);
  files.tree = request.arguments.at(1);
  Analysis analysis = analysis_of(request, load_dataset(files, request.notices));
  tell_of_marks(request, analysis.data.tree);
  tell_of_tables(request, analysis.data, /*fits=*/false);
  refuse_idle_dating_options(request, analysis.data);
  print_notices(request);
  return analysis;
}

std::string output_of(const Request& request) { return request.choices.get<std::string>("output").value(); }

void write_folder(const Request& request, Results results) {
  results.facts.emplace(results.facts.begin(), "version", CODONBAYES_VERSION);
  const std::string folder = output_of(request);
  write_results(folder, results, request.choices.flag("force"));
  if (request.choices.flag("quiet")) return;
  std::vector<std::string_view> names;
  for (const auto& file : results.files) names.push_back(file.first);
  fmt::print(stderr, "Wrote {} to {}\n", fmt::join(names, ", "), folder);
}

std::vector<NamedRun> read_runs(Request& request, const std::vector<std::string>& paths) {
  std::vector<NamedRun> runs;
  runs.reserve(paths.size());
  for (const auto& path : paths) {
    Run run = read_run(path, request.notices);
    run.analysis = normal_form(std::move(run.analysis));
    runs.push_back({path, std::move(run)});
  }
  return runs;
}

Posterior pooled(Request& request, std::vector<NamedRun> runs) {
  Posterior posterior = pool(std::move(runs), request.notices);
  check_genetic_code(request, posterior.analysis);
  return posterior;
}

Posterior read_posterior(Request& request, const std::vector<std::string>& paths) {
  return pooled(request, read_runs(request, paths));
}

bool asks_to_check(const Request& request) { return request.choices.flag("check") || request.choices.flag("json"); }

/// Writes the results, and prints what they show.
void deliver(Request& request, Summary& summary) {
  print_notices(request);
  write_folder(request, std::move(summary.results));
  if (!request.choices.flag("quiet")) fmt::print(stderr, "{}", summary.findings);
  if (!asks_to_check(request) && (!summary.verdict.converged || !request.choices.flag("quiet")))
    fmt::print(stderr, "{}", summary.verdict.text);
}

/// Runs of one analysis are pooled first.
void compare_runs(Request& request) {
  std::vector<std::vector<NamedRun>> analyses;
  for (NamedRun& one : read_runs(request, request.arguments)) {
    const auto same = [&](const std::vector<NamedRun>& runs) { return runs.front().run.analysis == one.run.analysis; };
    const auto found = std::ranges::find_if(analyses, same);
    (found == analyses.end() ? analyses.emplace_back() : *found).push_back(std::move(one));
  }
  std::vector<Posterior> posteriors;
  posteriors.reserve(analyses.size());
  for (std::vector<NamedRun>& runs : analyses) posteriors.push_back(pooled(request, std::move(runs)));
  if (request.choices.has("fdr")) request.notices.emplace_back("--fdr is not used: a comparison calls no sites.");
  print_notices(request);
  Summary summary;
  with_threads(threads_of(request), [&] { summary = compare_posteriors(request, posteriors); });
  deliver(request, summary);
}

}  // namespace

int perform_run(Request& request) {
  refuse_without_sampler(*request.model);
  RunOptions options = run_options(request);
  options.output = output_of(request);
  return run_command(*request.model, load_analysis(request), options);
}

int perform_resume(Request& request) {
  RunOptions options = run_options(request);
  options.output = request.arguments.at(0);
  if (request.choices.has("genetic-code")) check_genetic_code(request, read_run(options.output).analysis);
  print_notices(request);
  return resume_command(options);
}

int perform_fit(Request& request) {
  refuse_unfittable(request);
  if (std::ranges::any_of(request.choices.options, [](const auto& one) { return one.first.starts_with("prior-"); }))
    request.notices.emplace_back("The options for priors are not used: they are for 'codonbayes run'.");
  fit_request(request);
  return 0;
}

int perform_likelihood(Request& request) {
  const Analysis analysis = load_analysis(request);
  with_threads(threads_of(request), [&] { fmt::print("{:.10f}\n", request.model->log_likelihood(analysis)); });
  return 0;
}

int perform_check(Request& request) {
  const auto for_all_chains = [](std::size_t bytes) { return (kDefaultChains * bytes + (1 << 20) - 1) >> 20; };
  const Analysis analysis = load_analysis(request);
  // Only the model can judge the fixed values.
  std::string text = describe(analysis.data);
  const bool is_codon = request.model->alphabet == Alphabet::kCodon;
  const bool dates = !is_codon && request.model->make_sampler && asks_for_dating(analysis.settings);
  if (request.model->make_objective && !dates) {
    const std::size_t parameters = request.model->make_objective(analysis)->bounds().size();
    text += fmt::format("Parameters:    {} to fit in {}\n", parameters, request.model->name);
  }
  const bool only_fits =
      request.model->make_objective && (is_codon ? needs_layout(analysis.data, analysis.settings) : !dates);
  if (!request.model->make_sampler || only_fits) {
    fmt::print("{}", text);
    return 0;
  }
  const auto sampler = request.model->make_sampler(analysis, {});
  const Schema& schema = sampler->schema();
  std::size_t draw_bytes = 0;
  for (const Variable& variable : schema.draw) draw_bytes += sizeof(double) * schema.size_of(variable);
  constexpr std::size_t kProgramMebibytes = 40;  // With its libraries, and the buffers of a run file.
  fmt::print("{}Memory:        about {} MiB for {} chains of {}, and {} MiB for each 1,000 draws of them\n", text,
             kProgramMebibytes + for_all_chains(request.model->bytes_per_chain(analysis)), kDefaultChains,
             request.model->name, for_all_chains(1000 * draw_bytes));
  return 0;
}

int perform_simulate(Request& request) {
  const std::uint64_t seed = new_run({}, run_options(request)).run.seed;  // Given or drawn, as for a run.
  const Analysis analysis = analysis_of(request, load_for_simulation(request, seed));
  tell_of_marks(request, analysis.data.tree);
  refuse_idle_dating_options(request, analysis.data);
  print_notices(request);

  Results results;
  with_threads(threads_of(request), [&] {
    const Simulation simulation = request.model->simulate(analysis, seed);
    results.files = tabulate_values(*simulation.truth);
    AnalysisTexts texts = to_texts(simulation.data);
    results.files["alignment.fasta"] = std::move(texts.at("alignment"));
    if (texts.contains("traits")) results.files["traits.tsv"] = std::move(texts.at("traits"));
    results.files["tree.nwk"] = to_newick(simulation.tree) + '\n';
  });
  results.fingerprint = fingerprint_of(results.files);
  results.facts = {{"model", request.model->name},
                   {"genetic_code", std::to_string(analysis.data.code.number())},
                   {"seed", std::to_string(seed)}};
  write_folder(request, std::move(results));
  return 0;
}

Summary summarize_runs(Request& request, bool with_page) {
  const Posterior posterior = read_posterior(request, request.arguments);
  std::optional<Posterior> versus;
  if (const auto path = request.choices.get<std::string>("versus")) versus = read_posterior(request, {*path});
  SummaryOptions options;
  options.fdr = request.choices.get<double>("fdr").value_or(options.fdr);
  if (request.choices.has("reference")) options.reference = chosen_reference(request, from_texts(posterior.analysis));
  const auto is_probability = [](const Variable& variable) { return variable.monitor == Monitor::kProbability; };
  if (request.choices.has("fdr") && (versus || std::ranges::none_of(posterior.schema.state, is_probability))) {
    request.notices.emplace_back("--fdr is not used: these results have no site probabilities.");
  }
  print_notices(request);

  Summary summary;
  with_threads(threads_of(request), [&] {
    summary = versus ? compare(posterior, *versus, options.reference) : summarize(posterior, options);
    if (!versus) predict(request, posterior, options.reference, summary);
    if (with_page)
      summary.results.files[kReportFile] = page_of_runs(posterior, versus ? &*versus : nullptr, summary, options.fdr);
  });
  deliver(request, summary);
  return summary;
}

int perform_summarize(Request& request) {
  const Choices& choices = request.choices;
  const bool checks = asks_to_check(request);
  if (!checks && !choices.has("output"))
    throw InputError({"--output"}, "no place is given for the results",
                     "add -o DIR, or only judge the run with --check");
  if (checks && (choices.has("versus") || choices.flag("compare")))
    throw InputError({choices.has("versus") ? "--versus" : "--compare"}, "--check judges one analysis",
                     "check each run by itself");
  refuse_unused_predictions(choices);
  if (choices.flag("compare")) {
    compare_runs(request);
    return 0;
  }

  Verdict verdict;
  if (choices.has("output")) {
    verdict = summarize_runs(request, /*with_page=*/true).verdict;
  } else {
    const Posterior posterior = read_posterior(request, request.arguments);
    print_notices(request);
    with_threads(threads_of(request), [&] { verdict = judge(posterior); });
  }
  if (!checks) return 0;
  fmt::print("{}", choices.flag("json") ? verdict_json(verdict) : verdict.text);
  return verdict.converged ? 0 : EX_TEMPFAIL;
}

}  // namespace codonbayes
