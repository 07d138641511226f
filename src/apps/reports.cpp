#include "reports.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>

#include "codonbayes/data/alphabet.hpp"
#include "codonbayes/data/text.hpp"
#include "codonbayes/input/load.hpp"
#include "codonbayes/models/model.hpp"
#include "codonbayes/models/references.hpp"
#include "codonbayes/report/page.hpp"
#include "codonbayes/summary/page_tables.hpp"
#include "fit/fit_plan.hpp"
#include "fit/fit_tables.hpp"
#include "options/choices.hpp"

namespace codonbayes {
namespace {

using Json = nlohmann::json;

std::string fact_table(const Facts& facts) {
  std::string table = "key\tvalue\n";
  for (const auto& [key, value] : facts) table += fmt::format("{}\t{}\n", tsv_cell(key), tsv_cell(value));
  return table;
}

/// `analysis.tsv`, and the models, options and references of its facts named `model`. An option that is not among the
/// facts has its default.
Files method_tables(const Facts& facts, bool with_priors) {
  std::string described = "model\tdescription\n";
  std::string options = "option\tsetting\tdefault\tmeaning\n";
  std::string references = "model\tauthors\tyear\tsource\n";
  std::set<std::string> listed;
  for (const auto& [key, name] : facts) {
    if (key != "model") continue;
    const auto model = std::ranges::find(models(), name, &Model::name);
    const bool known = model != models().end();  // A later version may have made the run.
    described += fmt::format("{}\t{}\n", tsv_cell(name), known ? tsv_cell(model->description) : "");
    if (!known) continue;
    for (const Option& option : model->options) {
      if ((!with_priors && option.name.starts_with("prior-")) || !listed.insert(option.name).second) continue;
      const std::string usual =
          std::visit([](const auto& held) { return fmt::format("{}", held); }, option.default_value);
      const auto given = std::ranges::find(facts, option.name, &Facts::value_type::first);
      options += fmt::format("{}\t{}\t{}\t{}\n", option.name, tsv_cell(given == facts.end() ? usual : given->second),
                             tsv_cell(usual), tsv_cell(option.help));
    }
    for (const auto& [of, authors, year, source] : kCitations) {
      if (fmt::format(" {} ", of).find(' ' + name + ' ') != std::string::npos)
        references += fmt::format("{}\t{}\t{}\t{}\n", name, authors, year, source);
    }
  }
  return {{"analysis.tsv", fact_table(facts)},
          {"models.tsv", described},
          {"options.tsv", options},
          {"references.tsv", references}};
}

Facts facts_of_data(const Dataset& data) {
  Facts facts{{"taxa", std::to_string(data.alignment.taxa.size())},
              {"sites", std::to_string(data.alignment.sites)},
              {"genetic_code", std::to_string(data.code.number())}};
  facts.emplace_back("alphabet", site_noun(data.alignment.alphabet));
  for (const Partition& partition : data.partitions) facts.emplace_back("partition", partition.name);
  for (const Trait& trait : data.traits) facts.emplace_back("trait", trait.name);
  if (!data.calibrations.empty()) facts.emplace_back("calibrations", std::to_string(data.calibrations.size()));
  if (!data.profiles.empty()) facts.emplace_back("profiles", "given");
  return facts;
}

std::string file_name(const std::string& path) { return std::filesystem::path(path).filename(); }

Files tables_of_run(const Posterior& posterior, const Dataset& data, const Verdict& verdict) {
  Facts facts = facts_of_data(data);
  facts.insert(facts.end(), {{"method", "run"},
                             {"name", file_name(posterior.name)},
                             {"model", posterior.analysis.at("model")},
                             {"target_ess", fmt::format("{}", posterior.target_ess)}});
  for (const std::string& version : posterior.versions) facts.emplace_back("version", version);
  for (const std::uint64_t seed : posterior.seeds) facts.emplace_back("seed", std::to_string(seed));
  for (const std::size_t warmup : posterior.warmups) facts.emplace_back("warmup", std::to_string(warmup));
  for (const std::size_t draws : posterior.draws) facts.emplace_back("chain_draws", std::to_string(draws));
  for (const auto& [name, value] : Json::parse(posterior.analysis.at("settings")).get<Json::object_t>()) {
    facts.emplace_back(name, value.is_string()         ? value.get<std::string>()
                             : value.is_number_float() ? fmt::format("{}", value.get<double>())
                                                       : value.dump());
  }
  for (const auto& [name, values] : Json::parse(posterior.analysis.at("fixed_values")).get<Arrays>())
    facts.emplace_back("set", fmt::format("{}={}", name, fmt::join(values, ",")));
  Files tables = method_tables(facts, /*with_priors=*/true);
  tables.merge(chain_tables(posterior, verdict));
  return tables;
}

std::string page_with_results(Files tables, const Summary& summary, double fdr) {
  // These have many rows for each site, and no figure draws them.
  static const std::set<std::string> kTooLong{"selection.tsv", "ancestors.tsv", "substitutions.tsv",
                                              "log_likelihood.tsv"};
  for (const auto& [name, text] : summary.results.files) {
    if (name.ends_with(".tsv") && !kTooLong.contains(file_name(name))) tables[name] = text;
  }
  tables["verdict.tsv"] = fact_table({{"converged", summary.verdict.converged ? "yes" : "no"},
                                      {"text", summary.verdict.text},
                                      {"findings", summary.findings},
                                      {"fdr", fmt::format("{}", fdr)},
                                      {"max_profile_r_hat", fmt::format("{}", kMaxProfileRHat)}});
  return report_page(tables);
}

}  // namespace

std::string page_of_runs(const Posterior& posterior, const Posterior* versus, const Summary& summary, double fdr) {
  const Dataset data = from_texts(posterior.analysis);
  Files tables = tables_of_run(posterior, data, summary.verdict);
  if (versus == nullptr) {
    tables.merge(model_tables(posterior, data));
  } else {
    for (auto& [name, table] : tables_of_run(*versus, data, {})) tables["versus/" + name] = std::move(table);
  }
  return page_with_results(std::move(tables), summary, fdr);
}

std::string page_of_comparison(std::span<const Posterior> posteriors, const Summary& summary) {
  Files tables;
  for (std::size_t place = 0; place < posteriors.size(); ++place) {
    const std::string prefix = place == 0 ? "" : fmt::format("run{}/", place + 1);
    for (auto& [name, table] : tables_of_run(posteriors[place], from_texts(posteriors[place].analysis), {}))
      tables[prefix + name] = std::move(table);
  }
  return page_with_results(std::move(tables), summary, kDefaultFdr);
}

std::string page_of_fits(const std::string& alignment, const Dataset& data, std::span<const Fit> fits,
                         const Results& results) {
  Facts facts = facts_of_data(data);
  facts.insert(facts.end(), {{"method", "fit"}, {"name", file_name(alignment)}});
  facts.insert(facts.end(), results.facts.begin(), results.facts.end());
  Files tables = results.files;
  for (const Fit& fit : fits) {
    // The candidates of auto, and the fits that test a clock, go by the model that they vary.
    const Facts::value_type model(
        "model", fit.model.substr(0, std::min({fit.model.find('+'), fit.model.find(kNoClock),
                                               fit.model.find(kGlobalClock), fit.model.find(kUncalibrated)})));
    if (std::ranges::count(facts, model) == 0) facts.push_back(model);
    tables[fit.model + "/tree.tsv"] = topology_table(fitted_tree(fit, data.tree));
  }
  tables.merge(method_tables(facts, /*with_priors=*/false));
  return report_page(tables);
}

std::string page_of_batch(const Files& settings, std::string genes) {
  Facts facts{{"version", CODONBAYES_VERSION}};
  std::set<std::string> not_parameters{"method",   "genetic_code", "chains",       "warmup",   "seed",       "tree",
                                       "profiles", "traits",       "calibrations", "alphabet", "partitions", "matrix"};
  for (const Model& model : models()) {
    for (const Option& option : model.options) not_parameters.insert(option.name);
  }
  for (const auto& [name, value] : settings) {
    if (name == "model") {
      for (const std::string& model : split_at_commas(value)) facts.emplace_back(name, model);
    } else if (not_parameters.contains(name)) {
      facts.emplace_back(name, value);
    } else {
      facts.emplace_back("set", fmt::format("{}={}", name, value));
    }
  }
  Files tables = method_tables(facts, std::ranges::count(facts, Facts::value_type("method", "run")) > 0);
  tables["genes.tsv"] = std::move(genes);
  return report_page(tables);
}

std::string verdict_json(const Verdict& verdict) {
  Json json{{"converged", verdict.converged}, {"failing", Json::array()}, {"stuck_chains", Json::array()},
            {"site_probabilities", nullptr},  {"site_profiles", nullptr}, {"text", verdict.text}};
  for (const auto& [name, convergence, assessment] : verdict.failing) {
    json["failing"].push_back({{"quantity", name},
                               {"r_hat", convergence.r_hat},
                               {"ess_bulk", convergence.ess_bulk},
                               {"ess_tail", convergence.ess_tail},
                               {"max_r_hat", assessment.max_r_hat},
                               {"min_ess", assessment.min_ess}});
  }
  for (const auto& [chain, quantity, frozen] : verdict.stuck)
    json["stuck_chains"].push_back(
        {{"chain", chain + 1}, {"quantity", quantity}, {"how", frozen ? "frozen" : "apart"}});
  if (const ProbabilityErrors& errors = verdict.probabilities; errors.count > 0) {
    json["site_probabilities"] = {{"passes", errors.passes()},
                                  {"count", errors.count},
                                  {"over_limit", errors.too_large},
                                  {"worst_error", errors.largest},
                                  {"worst", errors.largest_at}};
  }
  if (const ProfileAgreement& profiles = verdict.profiles; !profiles.r_hat.empty()) {
    json["site_profiles"] = {{"passes", profiles.passes()},
                             {"count", profiles.r_hat.size()},
                             {"over_limit", profiles.apart},
                             {"worst_r_hat", profiles.r_hat[profiles.worst]},
                             {"worst_site", profiles.worst + 1}};
  }
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace codonbayes
