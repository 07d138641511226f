#include "tree_files.hpp"

#include <fmt/format.h>

#include <map>

#include "codonbayes/data/text.hpp"
#include "codonbayes/data/tree.hpp"
#include "codonbayes/input/newick.hpp"

namespace codonbayes {
namespace {

/// A variable's estimate for the branch above each node. The root's is unused.
struct BranchVariable {
  std::string name;
  std::vector<Estimate> estimates;
};

std::vector<BranchVariable> branch_variables(const Schema& schema, const Tree& tree,
                                             std::span<const ParameterSummary> summaries) {
  std::map<std::string_view, int> node_named;
  for (int node = 0; node < tree.size(); ++node) node_named[tree.nodes[node].name] = node;

  std::vector<BranchVariable> variables;
  for (const auto& summary : summaries) {
    const Parameter& parameter = summary.parameter;
    if (parameter.in_state) continue;
    const Variable& variable = schema.draw[parameter.variable];
    if (variable.dimensions.size() != 1 || variable.dimensions.front() != "branch") continue;
    if (parameter.element == 0) variables.push_back({variable.name, std::vector(tree.nodes.size(), estimate_from({}))});
    variables.back().estimates[node_named.at(schema.dimension("branch").labels[parameter.element])] = summary.estimate;
  }
  return variables;
}

std::string branch_table(const Tree& tree, const std::vector<BranchVariable>& variables) {
  std::string table = "node\ttaxon1\ttaxon2";
  for (const auto& variable : variables) table += interval_headings(variable.name);
  const auto tips = spanning_tips(tree);
  const auto name = [&](int node) { return tsv_cell(tree.nodes[node].name); };
  for (int node = 1; node < tree.size(); ++node) {
    table += fmt::format("\n{}\t{}\t{}", name(node), name(tips[node].first), name(tips[node].second));
    for (const auto& variable : variables) table += interval_cells(variable.estimates[node]);
  }
  return table + '\n';
}

std::string nexus(Tree tree, const std::vector<BranchVariable>& variables) {
  std::vector<std::string> annotations(tree.nodes.size());
  std::vector<std::string> taxa;
  for (int node = 1; node < tree.size(); ++node) {
    if (tree.is_tip(node)) taxa.push_back(newick_name(tree.nodes[node].name));
    for (const auto& [name, estimates] : variables) {
      const Estimate& estimate = estimates[node];
      if (name == "branch_length") tree.nodes[node].length = estimate.mean;
      annotations[node] += fmt::format("{0}{1}={2},{1}_interval={{{3},{4}}}", annotations[node].empty() ? "" : ",",
                                       name, rounded(estimate.mean), rounded(estimate.lower), rounded(estimate.upper));
    }
  }
  const bool rooted = tree.child_counts().front() == 2;
  return fmt::format(
      "#NEXUS\n"
      "begin taxa;\n  dimensions ntax={};\n  taxlabels\n    {}\n  ;\nend;\n"
      "begin trees;\n  tree posterior_mean = [&{}] {}\nend;\n",
      taxa.size(), fmt::join(taxa, "\n    "), rooted ? 'R' : 'U', to_annotated_newick(tree, annotations));
}

}  // namespace

Files tree_files(const Schema& schema, std::span<const ParameterSummary> summaries) {
  if (schema.tree.empty()) return {};
  const Tree tree = parse_newick(schema.tree);
  const std::vector<BranchVariable> variables = branch_variables(schema, tree, summaries);
  return {{"branches.tsv", branch_table(tree, variables)}, {"tree.nexus", nexus(tree, variables)}};
}

}  // namespace codonbayes
