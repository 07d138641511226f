#include "fit_command.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <nlohmann/json.hpp>

#include "codonbayes/report/page.hpp"
#include "fit_tables.hpp"
#include "reports.hpp"
#include "request.hpp"
#include "stored_analysis.hpp"

namespace codonbayes {
namespace {

using Json = nlohmann::json;

constexpr const char* kEstimatesFile = "estimates.json";

struct Job {
  const Model* model;
  Analysis analysis;
  std::vector<Nesting> nestings;
};

/// Each model after its nulls. Every fault in the settings shows here, before anything is fitted.
std::vector<Job> plan(Request request, const Dataset& data) {
  std::vector<Job> jobs;
  for (const Model* model : request.models) {
    request.model = model;
    Analysis analysis = analysis_of(request, data);
    std::vector<Nesting> nestings = model->make_objective(analysis)->nestings();
    // Priors play no part in a fit, so they must not tell one from another.
    std::erase_if(analysis.settings, [](const auto& setting) { return setting.first.starts_with("prior-"); });
    jobs.push_back({model, std::move(analysis), std::move(nestings)});
  }
  for (auto next = jobs.begin(); next != jobs.end(); ++next) {
    const auto ready = std::find_if(next, jobs.end(), [&](const Job& job) {
      return std::none_of(next, jobs.end(), [&](const Job& other) {
        return std::ranges::count(job.nestings, other.model->name, &Nesting::null) > 0;
      });
    });
    std::rotate(next, ready, ready + 1);
  }
  return jobs;
}

std::string fingerprint_of_jobs(std::span<const Job> jobs) {
  Files parts;
  for (const Job& job : jobs) parts[job.model->name] = fingerprint_of(analysis_texts(*job.model, job.analysis));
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
      if (one.at("lengths").size() != tree.nodes.size()) return {};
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
  const std::vector<Job> jobs = plan(request, data);
  Results results{.files = {}, .fingerprint = fingerprint_of_jobs(jobs), .facts = {{"version", CODONBAYES_VERSION}}};
  std::map<std::string, Estimates> finished;
  if (!force) {
    refuse_other_results(folder, results.fingerprint);
    finished = finished_earlier(folder, results.fingerprint, data.tree);
  }
  results.facts.emplace_back("genetic_code", std::to_string(data.code.number()));
  Settings settings;
  for (const Job& job : jobs) settings.insert(job.analysis.settings.begin(), job.analysis.settings.end());
  for (const auto& [name, value] : settings)
    results.facts.emplace_back(name, std::visit([](const auto& held) { return fmt::format("{}", held); }, value));
  for (const auto& [name, values] : jobs.front().analysis.fixed)
    results.facts.emplace_back("set", fmt::format("{}={}", name, fmt::join(values, ",")));
  results.facts.emplace_back("fdr", fmt::format("{}", options.fdr));
  results.facts.emplace_back("finished", "");

  std::vector<Fit> fits;
  for (const Job& job : jobs) {
    const std::string& name = job.model->name;
    const auto objective = job.model->make_objective(job.analysis);
    const auto earlier = finished.extract(name);
    fits.push_back(describe_fit(name, *objective, earlier ? earlier.mapped() : maximise(*objective, fits)));
    if (!quiet)
      fmt::print(stderr, "{} {}: lnL {:.4f}\n", earlier ? "Kept" : "Fitted", name, fits.back().log_likelihood);
    if (!fits.back().converged)
      fmt::print(stderr, "warning: {} stopped short of a maximum; do not rely on its tests\n", name);

    // While the folder holds more than this try has come to, it stays as it is.
    if (!finished.empty() && fits.size() < jobs.size()) continue;
    results.files = fit_tables(fits, data, options);
    results.files[kEstimatesFile] = estimates_text(results.fingerprint, fits);
    results.facts.back().second = fits.size() == jobs.size() ? "yes" : "no";
    if (with_page) results.files[kReportFile] = page_of_fits(request.arguments.at(0), data, fits, results);
    write_results(folder, results, force);
  }
  fmt::print("{}", fit_report(fits, options));
  const auto is_list = [](const auto& file) { return file.first.ends_with(kPositiveSitesFile); };
  if (!quiet && request.choices.has("fdr") && std::ranges::none_of(results.files, is_list))
    fmt::print(stderr, "notice: --fdr is not used: only fel, and a model with BEB beside its null, list sites.\n");
  if (!quiet) fmt::print(stderr, "Wrote the results to {}\n", folder.string());
  return fits;
}

}  // namespace codonbayes
