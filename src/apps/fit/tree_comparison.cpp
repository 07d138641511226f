#include "tree_comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "codonbayes/data/complete_sites.hpp"
#include "codonbayes/fit/tree_tests.hpp"
#include "codonbayes/summary/inner_results.hpp"
#include "fit_command.hpp"
#include "fit_extras.hpp"
#include "options/request.hpp"
#include "stored_analysis.hpp"

namespace codonbayes {
namespace {

/// The sites of each partition, but for those without any data.
std::vector<std::vector<std::size_t>> resampling_strata(const Dataset& data) {
  const std::vector<std::size_t> with_data = sites_with_data(data.alignment);
  if (data.partitions.empty()) return {with_data};
  std::vector<std::vector<std::size_t>> strata;
  for (const Partition& partition : data.partitions) {
    std::erase_if(strata.emplace_back(partition.sites),
                  [&](std::size_t site) { return !std::ranges::binary_search(with_data, site); });
  }
  return strata;
}

/// Also makes every fault in the settings, or in a tree, show before anything is fitted.
std::string fingerprint_of_trees(Request request, const Dataset& data, std::span<const Tree> trees) {
  Files parts;
  for (const Model* model : request.models) {
    request.model = model;
    Analysis analysis = analysis_of(request, data);
    parts[model->name] = fingerprint_of_fit(*model, analysis);
    for (std::size_t tree = 0; tree < trees.size(); ++tree) {
      analysis.data.tree = trees[tree];
      try {
        model->make_objective(analysis);
      } catch (const InputError& error) {
        std::vector<Fault> faults = error.faults();
        if (tree > 0) faults.front().cause += fmt::format(" (in tree {})", tree + 1);
        throw InputError(std::move(faults));
      }
      parts[model->name] += to_newick(trees[tree]);
    }
  }
  return fingerprint_of(parts);
}

std::string probability_cell(double p) { return std::isnan(p) ? "NA" : fmt::format("{:.4g}", p); }

/// Adds the rows of one model to the files, and returns them for people.
std::string add_tree_tests(const std::string& model, const std::vector<std::vector<double>>& by_tree,
                           std::span<const TreeTest> tests, Files& files) {
  std::string text = fmt::format("\nTrees under {}\n{:>6}{:>14}{:>11}{:>9}{:>11}{:>9}{:>9}\n", model, "tree", "lnL",
                                 "delta_lnL", "se", "p_kh", "p_sh", "p_rell");
  for (std::size_t tree = 0; tree < tests.size(); ++tree) {
    const auto& [log_likelihood, difference, error, p_kh, p_sh, support] = tests[tree];
    files["tree_tests.tsv"] +=
        fmt::format("{}\t{}\t{:.6f}\t{:.4f}\t{:.4f}\t{}\t{}\t{:.4f}\n", model, tree + 1, log_likelihood, difference,
                    error, probability_cell(p_kh), probability_cell(p_sh), support);
    text += fmt::format("{:>6}{:>14.3f}{:>11.3f}{:>9.3f}{:>11}{:>9}{:>9.4f}\n", tree + 1, log_likelihood, difference,
                        error, probability_cell(p_kh), probability_cell(p_sh), support);
  }
  std::string& sites = files["site_likelihoods.tsv"];
  for (std::size_t site = 0; site < by_tree.front().size(); ++site) {
    sites += fmt::format("{}\t{}", model, site + 1);
    for (const std::vector<double>& values : by_tree) sites += fmt::format("\t{:.6f}", values[site]);
    sites += '\n';
  }
  return text;
}

}  // namespace

void compare_trees(Request request, Dataset data, std::span<const Tree> trees, const std::filesystem::path& folder) {
  const bool force = request.choices.flag("force");
  const auto seed = static_cast<std::uint64_t>(request.choices.get<long>("seed").value_or(1));
  Results results{{{"tree_tests.tsv", "model\ttree\tlnL\tdelta_lnL\tse\tp_kh\tp_sh\tp_rell\n"}},
                  fingerprint_of_trees(request, data, trees),
                  {{"version", CODONBAYES_VERSION},
                   {"trees", std::to_string(trees.size())},
                   {"resamples", std::to_string(kTreeResamples)},
                   {"seed", std::to_string(seed)}}};
  if (!force) refuse_other_results(folder, results.fingerprint);
  Results unfinished{{}, results.fingerprint, results.facts};
  unfinished.facts.emplace_back("finished", "no");

  std::map<std::string, std::vector<std::vector<double>>> by_model;
  std::string& headings = results.files["site_likelihoods.tsv"] = "model\tsite";
  for (std::size_t tree = 0; tree < trees.size(); ++tree) {
    fmt::print("{}Tree {}\n", tree == 0 ? "" : "\n", tree + 1);
    std::fflush(stdout);
    data.tree = trees[tree];
    if (reads_marks(request) || tree == 0) tell_of_marks(request, data.tree);
    print_notices(request);
    const std::string name = fmt::format("tree{}", tree + 1);
    headings += '\t' + name;
    const std::vector<Fit> fits = fit_command(request, data, folder / name, /*with_page=*/true);
    record_inner_results(folder, name, unfinished, force);
    for (Request alone = request; const Model* model : request.models) {
      alone.model = model;
      const Fit& fit = *std::ranges::find(fits, model->name, &Fit::model);
      by_model[fit.model].push_back(
          sites_of_fit(fit, *model->make_objective(analysis_of(alone, data)))->log_likelihoods());
    }
  }
  headings += '\n';

  const std::vector<std::vector<std::size_t>> strata = resampling_strata(data);
  std::string report;
  for (const Model* model : request.models) {
    const std::vector<std::vector<double>>& by_tree = by_model.at(model->name);
    report += add_tree_tests(model->name, by_tree, test_trees(by_tree, strata, seed), results.files);
  }
  write_results(folder, results, force);
  fmt::print("{}", report);
  if (!request.choices.flag("quiet")) fmt::print(stderr, "Wrote the tests of the trees to {}\n", folder.string());
}

}  // namespace codonbayes
