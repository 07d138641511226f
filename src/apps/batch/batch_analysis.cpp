#include "batch_analysis.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <system_error>
#include <utility>

#include "codonbayes/core/durable_write.hpp"
#include "codonbayes/core/run_state.hpp"
#include "codonbayes/data/complete_sites.hpp"
#include "codonbayes/input/codon_positions.hpp"
#include "codonbayes/input/describe.hpp"
#include "codonbayes/input/text_file.hpp"
#include "codonbayes/input/tree_calibrations.hpp"
#include "codonbayes/numeric/parallel.hpp"
#include "codonbayes/store/read.hpp"
#include "codonbayes/summary/gene_table.hpp"
#include "commands.hpp"
#include "fit/fit_command.hpp"
#include "fit/fit_ranking.hpp"
#include "fit/fit_tables.hpp"
#include "options/idle_options.hpp"
#include "options/request.hpp"
#include "run/run_setup.hpp"
#include "signals.hpp"

namespace codonbayes {
namespace {

namespace fs = std::filesystem;

constexpr auto kRunOptions =
    std::to_array<std::string_view>({"chains", "warmup", "draws", "target-ess", "max-draws", "checkpoint-every"});

std::string text_of(const OptionValue& value) {
  return std::visit([](const auto& held) { return fmt::format("{}", held); }, value);
}

template <class Value>
void choose(Request& request, const char* name, Value value) {
  request.choices.options[name] = {std::move(value), {}};
}

/// Also drops the options of a run from the settings file of a fit.
bool asks_to_sample(Request& request) {
  Choices& choices = request.choices;
  const bool fittable = request.models.size() > 1 || request.model->make_objective;
  const std::string method = choices.get<std::string>("method").value_or(fittable ? "fit" : "run");
  if (method == "run") {
    if (request.models.size() > 1) throw InputError({"--model"}, "a run takes one model", "name one, or fit them");
    refuse_without_sampler(*request.model);
    check_ranges(run_options(request));
    return true;
  }
  if (method != "fit") {
    throw InputError(choices.options.at("method").where, fmt::format("method cannot be '{}'", method),
                     "give run or fit");
  }
  refuse_unfittable(request);
  std::erase_if(choices.options, [](const auto& option) {
    const auto& [name, given] = option;
    const bool for_runs = name.starts_with("prior-") || std::ranges::count(kRunOptions, name) > 0;
    if (for_runs && !given.from_file()) {
      throw InputError(given.where, "a fit by maximum likelihood would ignore this option",
                       "leave it out, or sample the posterior with --method run");
    }
    return for_runs;
  });
  choices.options.erase("seed");
  return false;
}

std::string fingerprint_of_alignment(std::string text) { return fingerprint_of({{"alignment", std::move(text)}}); }

/// It depends on no other gene and on no shard. It has 48 bits, so that R and spreadsheets hold it exactly.
long seed_of(const Gene& gene, long batch_seed) {
  const std::string digest = fingerprint_of({{std::to_string(batch_seed), gene.name}});
  return std::stol(digest.substr(digest.rfind('-') + 1), nullptr, 16);
}

void send_output_to(const fs::path& log) {
  const int descriptor = ::open(log.c_str(), O_WRONLY | O_CREAT | O_APPEND, DEFFILEMODE);
  if (descriptor < 0 || dup2(descriptor, STDOUT_FILENO) < 0 || dup2(descriptor, STDERR_FILENO) < 0) {
    fail_to_write(log, errno);
  }
}

void sample_gene(Request request, const Dataset& data, const fs::path& folder, GeneRecord& record) {
  RunOptions options = run_options(request);
  options.output = folder / kGeneRunFile;
  options.chains = options.chains.value_or(kDefaultChains);
  options.keep_warmup = false;
  options.on_notice = [&](const std::string& notice) { record.warning += notice + ' '; };
  const bool finished = run_command(*request.model, analysis_of(request, data), options) == 0;
  if (!finished && (options.draws || read_run(options.output).draws < options.max_draws.value_or(RunPlan().max_draws)))
    return;

  request.arguments = {options.output};
  choose(request, "output", folder.string());
  choose(request, "force", true);  // The tables follow the run, which has passed the check.
  const Facts headline = summarize_runs(request).headline;
  record.cells.insert(record.cells.end(), headline.begin(), headline.end());
  record.status = finished ? GeneStatus::kDone : GeneStatus::kUnconverged;
}

void fit_gene(const Request& request, const Dataset& data, const fs::path& folder, GeneRecord& record) {
  std::vector<Fit> fits;
  with_threads(threads_of(request), [&] { fits = fit_command(request, data, folder); });
  const bool converged = std::ranges::all_of(fits, &Fit::converged);
  record.status = converged ? GeneStatus::kDone : GeneStatus::kUnconverged;
  record.cells.emplace_back("converged", converged ? "yes" : "no");
  if (request.model->name == kAutoModel) {
    fits = {Fit(fits[best_fit(fits, sites_with_data(data.alignment).size())])};
    record.cells.emplace_back("best_model", std::exchange(fits[0].model, kAutoModel));
  }
  const auto add = [&](const std::string& column, double value) {
    record.cells.emplace_back(column, std::isfinite(value) ? fmt::format("{:.7g}", value) : "NA");
  };
  for (const RatioTest& test : ratio_tests(fits)) {
    const std::string name = test.alternative + kVersus + test.null;
    add(name + "_statistic", test.statistic);
    add(name + kPValueEnding, test.p);
  }
  for (const Fit& fit : fits) {
    record.cells.emplace_back(fit.model + "_lnL", fmt::format("{:.6f}", fit.log_likelihood));
    for (const auto& [name, value] : fit.quantities) add(fit.model + '_' + name, value);
    const fs::path list = folder / fit.model / kPositiveSitesFile;
    if (!fs::exists(list)) continue;
    const auto sites = std::ranges::count(read_text_file(list), '\n') - 1;
    record.cells.emplace_back(fit.model + "_positive_sites", std::to_string(sites));
  }
}

/// Whether the error is about results that are in the way, and not about the input.
bool is_conflict(const InputError& error, const fs::path& folder) {
  const std::string& source = error.faults().front().where.source;
  return source == folder.string() || source.starts_with((folder / "").string());
}

std::string in_one_line(const InputError& error) {
  const auto& [where, cause, remedy] = error.faults().front();
  return fmt::format("{}{}: {}{}", where.source, where.line > 0 ? fmt::format(":{}", where.line) : "", cause,
                     error.faults().size() > 1 ? "; log.txt lists more" : "");
}

}  // namespace

BatchAnalysis::BatchAnalysis(Request& request) : samples_(asks_to_sample(request)) {
  InputFiles files = input_files(request);
  files.tree = request.arguments.at(1);
  for (const fs::path& path :
       {files.tree, files.profiles, files.traits, files.calibrations, files.partitions, files.matrix}) {
    if (path.empty() || path == kCalibrationsInTree || means_codon_positions(path)) continue;
    texts_[path] = read_text_file(path);
    if (!fs::is_regular_file(path)) throw InputError({path}, "a batch cannot read this from a pipe", "give a file");
  }
  std::optional<std::size_t> sites;  // A table of sites gives their number.
  if (files.profiles.empty() && !texts_.contains(files.partitions)) sites = files.partitions.empty() ? 1 : 3;
  const Dataset whole = load_tree_alone(files, sites, request.notices);
  tell_of_marks(request, whole.tree);
  tell_of_tables(request, whole, !samples_);
  if (samples_) refuse_idle_dating_options(request, whole);
  if (reads_marks(request)) marks_ = describe_marks(whole.tree);
  (void)chosen_reference(request, whole);

  request_ = request;
  request_.notices.clear();
  describe_settings(whole);
}

void BatchAnalysis::describe_settings(const Dataset& whole) {
  Choices& choices = request_.choices;
  for (const auto& [name, text] : to_texts(whole)) settings_[name] = fingerprint_of({{name, text}});
  settings_.erase("alignment");
  settings_["genetic_code"] = std::to_string(whole.code.number());
  settings_["method"] = samples_ ? "run" : "fit";
  for (const auto& [name, values] : choices.fixed) settings_[name] = fmt::format("{}", fmt::join(values.value, ","));

  std::vector<std::string> models;
  for (Request one = request_; const Model* model : request_.models) {
    one.model = model;
    models.push_back(model->name);
    const Analysis analysis = analysis_of(one, whole);
    // Only the model can judge the fixed values, the root and the marks.
    samples_ ? (void)model->make_sampler(analysis, {}) : (void)model->make_objective(analysis);
    // Defaults are left out, so that an option of a later version changes nothing.
    for (const Option& option : model->options) {
      const OptionValue& value = analysis.settings.at(option.name);
      if (value != option.default_value) settings_[option.name] = text_of(value);
    }
  }
  std::ranges::sort(models);
  settings_["model"] = fmt::format("{}", fmt::join(models, ","));
  if (!samples_) return;

  settings_["chains"] = std::to_string(choices.get<long>("chains").value_or(kDefaultChains));
  if (const auto warmup = choices.get<long>("warmup")) settings_["warmup"] = std::to_string(*warmup);
  const Files stored = BatchFolder::settings_in(choices.get<std::string>("output").value());
  if (!choices.has("seed") && stored.contains("seed")) {
    choose(request_, "seed", static_cast<long>(std::strtoull(stored.at("seed").c_str(), nullptr, 10)));
  }
  if (const auto seed = choices.get<long>("seed"))
    settings_["seed"] = std::to_string(static_cast<std::uint64_t>(*seed));
}

std::vector<fs::path> BatchAnalysis::shared_files() const {
  std::vector<fs::path> paths;
  for (const auto& file : texts_) paths.push_back(file.first);
  return paths;
}

std::string BatchAnalysis::fingerprint() const {
  Files parts = settings_;
  for (const char* name : {"draws", "target-ess", "max-draws", "mask-stops", "reference", "fdr"}) {
    if (request_.choices.has(name)) parts[name] = text_of(request_.choices.options.at(name).value);
  }
  return fingerprint_of(parts);
}

bool BatchAnalysis::is_up_to_date(const GeneRecord& record, const Gene& gene) {
  try {
    return record.is_final() && record.alignment == fingerprint_of_alignment(read_text_file(gene.alignment));
  } catch (const InputError&) {
    return false;
  }
}

Dataset BatchAnalysis::load(const Gene& gene, Request& request, GeneRecord& record) const {
  InputFiles files = input_files(request);
  files.alignment = gene.alignment;
  files.tree = request.arguments.at(1);
  Dataset data = load_dataset(files, request.notices, [&](const fs::path& path) {
    if (path != gene.alignment) return texts_.at(path);
    std::string text = read_text_file(path);
    record.alignment = fingerprint_of_alignment(text);
    return text;
  });
  // With a class less the model would answer another question, in the same columns.
  for (const auto& [mark, branches] : marks_) {
    if (std::ranges::count(data.tree.nodes, mark, &Node::mark) > 0) continue;
    throw InputError({gene.alignment},
                     fmt::format("class {} ({}) is lost when the tree is pruned to this gene's taxa", mark, branches),
                     "analyse the gene by itself, with marks on branches that it has");
  }
  try {
    (void)chosen_reference(request, data);
  } catch (const InputError&) {
    request.choices.options.erase("reference");
    request.notices.emplace_back("The gene lacks the reference sequence, so its tables have no positions in it.");
  }
  return data;
}

GeneRecord BatchAnalysis::analyse(const Gene& gene, const fs::path& folder, int threads) const {
  // A fit saves each model as it ends, and has nothing to save on a signal.
  if (!samples_) StopSignals::let_them_kill();
  Request request = request_;
  choose(request, "threads", static_cast<long>(threads));
  for (const char* name : {"quiet", "force", "time-limit"}) request.choices.options.erase(name);
  if (const auto seed = request.choices.get<long>("seed")) choose(request, "seed", seed_of(gene, *seed));

  GeneRecord record;
  const auto fail = [&](GeneStatus status, std::string message, const char* for_log) {
    std::fprintf(stderr, "%s\n", for_log);
    record.status = status;
    record.message = std::move(message);
  };
  try {
    send_output_to(folder / "log.txt");
    const Dataset data = load(gene, request, record);
    record.cells = {{"taxa", std::to_string(data.alignment.taxa.size())},
                    {"sites", std::to_string(data.alignment.sites)}};
    record.message = fmt::format("{}", fmt::join(request.notices, " "));
    print_notices(request);
    const auto carry_out = samples_ ? std::function<decltype(fit_gene)>(sample_gene) : fit_gene;
    try {
      carry_out(request, data, folder, record);
    } catch (const InputError& error) {
      if (!request_.choices.flag("force") || !is_conflict(error, folder)) throw;
      choose(request, "force", true);
      carry_out(request, data, folder, record);
    }
  } catch (const InputError& error) {
    fail(is_conflict(error, folder) ? GeneStatus::kConflict : GeneStatus::kBadInput, in_one_line(error), error.what());
  } catch (const std::system_error& error) {
    record.disk_full = is_lack_of_room(error.code().value());
    fail(GeneStatus::kFailed, error.what(), error.what());
  } catch (const std::bad_alloc&) {
    fail(GeneStatus::kFailed, "out of memory", "out of memory");
  } catch (const std::exception& error) {
    fail(GeneStatus::kFailed, error.what(), error.what());
  }
  return record;
}

}  // namespace codonbayes
