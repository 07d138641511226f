#include "nexus_tree.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <iterator>

#include "codonbayes/core/distinct_names.hpp"
#include "codonbayes/data/text.hpp"
#include "codonbayes/input/newick.hpp"
#include "tree_columns.hpp"

namespace codonbayes {
namespace {

constexpr std::string_view kShowAgeBars =
    "begin figtree;\n"
    "  set nodeBars.displayAttribute=\"age_interval\";\n"
    "  set nodeBars.isShown=true;\n"
    "end;\n";

/// Readers of `[&key=value]` share no way to escape a bracket or a quote, so all punctuation is replaced.
std::string attribute_name(std::string name) {
  std::ranges::replace_if(
      name, [](unsigned char letter) { return letter < 0x80 && std::isalnum(letter) == 0; }, '_');
  return name;
}

std::vector<std::string> annotate(const Tree& tree, const std::vector<TreeColumn>& columns) {
  std::vector<std::string> annotations(tree.nodes.size());
  DistinctNames names({"label"}, {"", "_interval"});  // FigTree keeps an inner node's name as `label`.
  for (const TreeColumn& column : columns) {
    const std::string name = names.claim(attribute_name(column.name));
    for (int node = 0; node < tree.size(); ++node) {
      const Estimate& estimate = column.estimates[node];
      if (std::isnan(estimate.mean)) continue;
      annotations[node] += fmt::format("{0}{1}={2},{1}_interval={{{3},{4}}}", annotations[node].empty() ? "" : ",",
                                       name, rounded(estimate.mean), rounded(estimate.lower), rounded(estimate.upper));
    }
  }
  return annotations;
}

const TreeColumn* find_own(const std::vector<TreeColumn>& columns, std::string_view name) {
  const auto found = std::ranges::find(columns, name, &TreeColumn::name);
  return found == columns.end() || found->named_by_user ? nullptr : &*found;
}

}  // namespace

std::string nexus_tree(const Schema& schema, const DrawEstimates& draws) {
  Tree tree = parse_newick(schema.tree);
  std::vector<TreeColumn> columns = tree_columns(schema, tree, draws, "branch");
  std::ranges::move(tree_columns(schema, tree, draws, "node"), std::back_inserter(columns));

  const TreeColumn* const ages = find_own(columns, "age");
  const TreeColumn* const lengths = find_own(columns, "branch_length");
  std::vector<std::string> taxa;
  for (int node = 1; node < tree.size(); ++node) {
    Node& below = tree.nodes[node];
    if (tree.is_tip(node)) taxa.push_back(newick_name(below.name));
    if (lengths != nullptr) below.length = lengths->estimates[node].mean;
    if (ages != nullptr) below.length = ages->estimates[below.parent].mean - ages->estimates[node].mean;
  }
  const bool rooted = tree.child_counts().front() == 2;
  return fmt::format(
      "#NEXUS\n"
      "begin taxa;\n  dimensions ntax={};\n  taxlabels\n    {}\n  ;\nend;\n"
      "begin trees;\n  tree posterior_mean = [&{}] {}\nend;\n{}",
      taxa.size(), fmt::join(taxa, "\n    "), rooted ? 'R' : 'U', to_annotated_newick(tree, annotate(tree, columns)),
      ages != nullptr ? kShowAgeBars : "");
}

}  // namespace codonbayes
