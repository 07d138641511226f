#include "fit_extras.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "codonbayes/fit/fixed_lengths.hpp"
#include "codonbayes/input/load_parts.hpp"
#include "codonbayes/numeric/parallel.hpp"
#include "codonbayes/summary/ancestors.hpp"
#include "fit_command.hpp"
#include "fit_plan.hpp"
#include "fit_tables.hpp"
#include "options/complete_sites_option.hpp"
#include "options/request.hpp"
#include "tree_comparison.hpp"

namespace codonbayes {
namespace {

constexpr const char* kFixedLengths = "fixed-lengths";

Model with_tree_lengths(Model model) {
  model.options.push_back({kFixedLengths, true, ""});  // Tells its results from those with free lengths.
  model.make_objective = [make = std::move(model.make_objective)](const Analysis& analysis) {
    if (!analysis.data.tree.has_lengths())
      throw InputError({"--fixed-lengths"}, "the tree has no branch lengths", "give them, or leave the option out");
    std::vector<double> lengths;
    for (const Node& node : analysis.data.tree.nodes) lengths.push_back(node.length.value_or(0));
    lengths.front() = 0;
    return with_fixed_lengths(make(analysis), lengths);
  };
  return model;
}

void refuse_clashing_extras(const Request& request) {
  for (const char* name : {"ctl", "dry-run"}) {
    if (!request.choices.has(name)) continue;
    throw InputError(request.choices.options.at(name).where, fmt::format("{} has no meaning here", name),
                     "write it on the command line, as in codonbayes fit --ctl codeml.ctl --dry-run");
  }
  const auto word = [&](const char* name) { return request.choices.get<std::string>(name).value_or("none"); };
  if (request.choices.flag(kFixedLengths) &&
      (word("clock") != "none" || word("separate").find("lengths") != std::string::npos)) {
    throw InputError({"--fixed-lengths"}, "a clock, or lengths for each partition, would change the lengths",
                     "leave one of the options out");
  }
  for (const char* name : {kFixedLengths, "compare-trees"}) {
    if (!request.choices.flag(name) || request.model->name != kAutoModel) continue;
    throw InputError(request.choices.options.at(name).where, "this is not offered with --model auto",
                     "choose the model first, and then name it");
  }
}

}  // namespace

std::vector<OptionSpec> with_fit_extras(std::vector<OptionSpec> first) {
  first.insert(first.end(),
               {{"ancestors", Kind::kFlag, "Write the ancestral sequences, and the changes on each branch"},
                {"compare-trees", Kind::kFlag, "Fit each of the trees in TREE, and test them against the best"},
                {kFixedLengths, Kind::kFlag, "Keep the tree's branch lengths"},
                complete_sites_option(),
                {"ctl", Kind::kPath, "Do what a control file of PAML asks; it stands for ALIGNMENT, TREE and -o"},
                {"dry-run", Kind::kFlag, "With --ctl: only print the equivalent command"}});
  return first;
}

std::shared_ptr<FittedSites> sites_of_fit(const Fit& fit, const Objective& objective) {
  if (auto sites = objective.fitted_sites(objective.point_at(fit.estimates))) return sites;
  throw InputError({"--model"}, fmt::format("{} gives neither ancestors nor tests of trees", fit.model),
                   "choose another model");
}

Files fitted_ancestor_files(const Fit& fit, const Objective& objective, const Dataset& data,
                            const Reference& reference) {
  const Ancestors ancestors = sites_of_fit(fit, objective)->ancestors();
  const Tree tree = fitted_tree(fit, data.tree);
  Files files = ancestor_files(tree, data.alignment, data.code, ancestors.probabilities, reference);
  files.merge(joint_ancestor_files(tree, data.alignment, data.code, ancestors, reference));
  Files in_folder;
  for (auto& [name, text] : files) in_folder[fit.model + '/' + name] = std::move(text);
  return in_folder;
}

void fit_request(Request& request) {
  refuse_clashing_extras(request);
  InputFiles files = input_files(request);
  files.alignment = request.arguments.at(0);
  files.tree = request.arguments.at(1);
  std::vector<Tree> trees;
  Dataset data = request.choices.flag("compare-trees") ? load_with_all_trees(files, trees, request.notices)
                                                       : load_dataset(files, request.notices);
  if (trees.size() > 1 && !data.calibrations.empty()) {
    throw InputError({"--compare-trees"}, "calibrations belong to the nodes of one tree",
                     "compare the trees without calibrations, and then date the one that you choose");
  }
  keep_complete_sites(request, data.alignment);
  if (trees.size() == 1) request.notices.emplace_back("--compare-trees is not used: the file holds one tree.");
  if (trees.size() <= 1) tell_of_marks(request, data.tree);
  tell_of_tables(request, data, /*fits=*/true);
  print_notices(request);

  Request changed = request;
  std::deque<Model> with_lengths;
  if (request.choices.flag(kFixedLengths)) {
    for (const Model*& model : changed.models) model = &with_lengths.emplace_back(with_tree_lengths(*model));
  }
  const std::string folder = request.choices.get<std::string>("output").value();
  with_threads(threads_of(request), [&] {
    if (trees.size() > 1) {
      compare_trees(changed, std::move(data), trees, folder);
    } else {
      fit_command(changed, data, folder, /*with_page=*/true);
    }
  });
}

}  // namespace codonbayes
