#include "fit_command.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <nlohmann/json.hpp>

#include "codonbayes/data/complete_sites.hpp"
#include "codonbayes/report/page.hpp"
#include "fit_extras.hpp"
#include "fit_ranking.hpp"
#include "fit_tables.hpp"
#include "options/request.hpp"
#include "reports.hpp"
#include "stored_analysis.hpp"

namespace codonbayes {
namespace {

using Json = nlohmann::json;

constexpr const char* kEstimatesFile = "estimates.json";
/// The candidates of `auto` are many and quick, so not each is worth a save.
constexpr std::chrono::seconds kBetweenSaves{20};

/// Adds to `all` the settings that decide the fits. Priors do not, and nor do words that are not given.
std::string fingerprint_of_request(Request request, const Dataset& data, Settings& all) {
  Files parts;
  for (const Model* model : request.models) {
    request.model = model;
    Analysis analysis = analysis_of(request, data);
    parts[model->name] = fingerprint_of_fit(*model, analysis);
    std::erase_if(analysis.settings, [](const auto& setting) {
      return setting.first.starts_with("prior-") || setting.second == OptionValue(std::string());
    });
    all.insert(analysis.settings.begin(), analysis.settings.end());
  }
  return fingerprint_of(parts);
}

/// The estimates that an earlier try of the same command left, by model. A fit is quick to repeat, so a file that
/// cannot be read is passed over.
std::map<std::string, Estimates> finished_earlier(const std::filesystem::path& folder, const std::string& fingerprint,
                                                  const Tree& tree) {
  std::map<std::string, Estimates> finished;
  try {
    const Json saved = Json::parse(std::ifstream(folder / kEstimatesFile));
    if (saved.at("fingerprint") != fingerprint || saved.at("version") != CODONBAYES_VERSION) return {};
    for (const auto& [model, one] : saved.at("models").items()) {
      if (one.at("lengths").empty() || one.at("lengths").size() % tree.nodes.size() != 0) return {};
      finished[model] = {one.at("values").get<NamedValues>(), one.at("lengths").get<std::vector<double>>()};
    }
  } catch (const Json::exception&) {
    return {};
  }
  return finished;
}

std::string estimates_text(const std::string& fingerprint, std::span<const Fit> fits) {
  Json saved{{"fingerprint", fingerprint}, {"version", CODONBAYES_VERSION}};
  for (const Fit& fit : fits)
    saved["models"][fit.model] = {{"values", fit.estimates.values}, {"lengths", fit.estimates.lengths}};
  return saved.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

/// A fit that only serves to rank or to test others is sketched.
Fit fit_job(const FitJob& job, const Dataset& data, std::span<const Fit> earlier, const Estimates* kept, bool in_full) {
  const auto objective = job.model->make_objective(job.analysis(data));
  const auto start = std::ranges::find(earlier, job.start, &Fit::model);
  const Estimates maximum = kept != nullptr ? *kept
                                            : maximise(*objective, earlier, job.nestings,
                                                       start == earlier.end() ? Estimates() : start->estimates);
  Fit fit = in_full ? describe_fit(job.name, *objective, maximum) : sketch_fit(job.name, *objective, maximum);
  fit.nestings = job.role == FitJob::Role::kCandidate ? std::vector<Nesting>() : job.nestings;
  return fit;
}

}  // namespace

void refuse_unfittable(const Request& request) {
  for (const Model* model : request.models) {
    if (model->make_objective) continue;
    if (!request.choices.has("model"))
      throw InputError({"--model"}, "no model is named", "add some, as in --model m1a,m2a");
    throw InputError({"--model"}, fmt::format("{} cannot be fitted by maximum likelihood", model->name),
                     "sample its posterior with 'codonbayes run'");
  }
}

std::vector<Fit> fit_command(const Request& request, const Dataset& data, const std::filesystem::path& folder,
                             bool with_page) {
  const bool force = request.choices.flag("force");
  const bool quiet = request.choices.flag("quiet");
  const SummaryOptions options{request.choices.get<double>("fdr").value_or(kDefaultFdr),
                               chosen_reference(request, data)};
  const std::vector<FitJob> jobs = plan_fits(request, data);
  const std::size_t sites = sites_with_data(data.alignment).size();
  Settings settings;
  Results results{.files = {},
                  .fingerprint = fingerprint_of_request(request, data, settings),
                  .facts = {{"version", CODONBAYES_VERSION}}};
  std::map<std::string, Estimates> finished;
  if (!force) {
    refuse_other_results(folder, results.fingerprint);
    finished = finished_earlier(folder, results.fingerprint, data.tree);
  }
  results.facts.emplace_back("genetic_code", std::to_string(data.code.number()));
  for (const auto& [name, value] : settings)
    results.facts.emplace_back(name, std::visit([](const auto& held) { return fmt::format("{}", held); }, value));
  for (const auto& [name, values] : analysis_of(request, {}).fixed)
    results.facts.emplace_back("set", fmt::format("{}={}", name, fmt::join(values, ",")));
  if (request.choices.flag("complete-sites")) results.facts.emplace_back("complete-sites", "true");
  results.facts.emplace_back("fdr", fmt::format("{}", options.fdr));
  results.facts.emplace_back("finished", "");

  std::vector<Fit> fits;
  Files ancestors;
  const auto add_ancestors = [&](std::size_t place) {
    if (!request.choices.flag("ancestors")) return;
    const auto objective = jobs[place].model->make_objective(jobs[place].analysis(data));
    ancestors.merge(fitted_ancestor_files(fits[place], *objective, data, options.reference));
  };
  auto last_saved = std::chrono::steady_clock::now();
  for (const FitJob& job : jobs) {
    const std::string& name = job.name;
    const auto earlier = finished.extract(name);
    fits.push_back(fit_job(job, data, fits, earlier ? &earlier.mapped() : nullptr, job.role == FitJob::Role::kAsked));
    if (!quiet)
      fmt::print(stderr, "{} {}: lnL {:.4f}\n", earlier ? "Kept" : "Fitted", name, fits.back().log_likelihood);
    if (!fits.back().converged)
      fmt::print(stderr, "warning: {} stopped short of a maximum; do not rely on its tests\n", name);

    if (job.role == FitJob::Role::kAsked) add_ancestors(fits.size() - 1);
    if (job.role == FitJob::Role::kCandidate && fits.size() == jobs.size()) {
      const std::size_t best = best_fit(fits, sites);
      fits[best] = fit_job(jobs[best], data, {}, &fits[best].estimates, /*in_full=*/true);
      add_ancestors(best);
    } else if (job.role == FitJob::Role::kCandidate && std::chrono::steady_clock::now() - last_saved < kBetweenSaves) {
      continue;
    }
    // While the folder holds more than this try has come to, it stays as it is.
    if (!finished.empty() && fits.size() < jobs.size()) continue;
    results.files = fit_tables(fits, data, options);
    if (fits.size() > 1) results.files["ranking.tsv"] = ranking_table(fits, jobs, sites);
    results.files[kEstimatesFile] = estimates_text(results.fingerprint, fits);
    results.facts.back().second = fits.size() == jobs.size() ? "yes" : "no";
    if (with_page) results.files[kReportFile] = page_of_fits(request.arguments.at(0), data, fits, results);
    results.files.insert(ancestors.begin(), ancestors.end());
    write_results(folder, results, force);
    last_saved = std::chrono::steady_clock::now();
  }
  const bool ranks = fits.size() > 1 && data.alignment.alphabet != Alphabet::kCodon;
  fmt::print("{}{}", ranks ? ranking_report(fits, jobs, sites) : fit_list(fits), test_report(fits, options));
  const auto is_list = [](const auto& file) { return file.first.ends_with(kPositiveSitesFile); };
  if (!quiet && request.choices.has("fdr") && std::ranges::none_of(results.files, is_list))
    fmt::print(stderr, "notice: --fdr is not used: only fel, and a model with BEB beside its null, list sites.\n");
  if (!quiet) fmt::print(stderr, "Wrote the results to {}\n", folder.string());
  return fits;
}

}  // namespace codonbayes
