#include "draw_tables.hpp"

#include <fmt/format.h>

#include "codonbayes/core/distinct_names.hpp"
#include "codonbayes/data/text.hpp"
#include "codonbayes/input/newick.hpp"

namespace codonbayes {
namespace {

std::string cells_of(const Estimate& estimate, Cells cells) {
  return cells == Cells::kExact ? fmt::format("\t{}", estimate.mean) : interval_cells(estimate);
}

/// `matrices` are the places of symmetric variables of one size.
std::string pair_table(const Schema& schema, const DrawEstimates& draws, const std::vector<std::size_t>& matrices,
                       Cells cells) {
  std::string table = "first\tsecond";
  for (const std::size_t place : matrices) {
    const std::string& name = schema.draw[place].name;
    table += '\t' + name;
    if (cells == Cells::kExact) continue;
    table += fmt::format("\t{0}q2.5\t{0}q97.5\t{0}p_above_zero", place == matrices.front() ? "" : name + '_');
  }
  const std::vector<std::string>& labels = schema.dimension(schema.draw[matrices.front()].dimensions.at(0)).labels;
  for (std::size_t first = 0; first < labels.size(); ++first) {
    for (std::size_t second = first + 1; second < labels.size(); ++second) {
      table += fmt::format("\n{}\t{}", tsv_cell(labels[first]), tsv_cell(labels[second]));
      for (const std::size_t place : matrices) {
        const Estimate& estimate = draws[place].at(first * labels.size() + second);
        table += cells_of(estimate, cells);
        if (cells == Cells::kEstimates) table += '\t' + rounded(estimate.above_zero);
      }
    }
  }
  return table + '\n';
}

}  // namespace

std::string tree_table(const Tree& tree, const std::vector<TreeColumn>& columns, int first_node, Cells cells) {
  std::string table = "node\ttaxon1\ttaxon2";
  DistinctNames names({"node", "taxon1", "taxon2"}, {"", "_q2.5", "_q97.5"});
  for (const auto& column : columns) table += headings_of(names.claim(column.name), cells);
  const auto tips = spanning_tips(tree);
  const auto name = [&](int node) { return tsv_cell(tree.nodes[node].name); };
  for (int node = first_node; node < tree.size(); ++node) {
    table += fmt::format("\n{}\t{}\t{}", name(node), name(tips[node].first), name(tips[node].second));
    for (const auto& column : columns) table += cells_of(column.estimates[node], cells);
  }
  return table + '\n';
}

Files draw_tables(const Schema& schema, const DrawEstimates& draws, Cells cells) {
  Files files;
  std::vector<std::size_t> matrices;
  for (std::size_t place = 0; place < schema.draw.size(); ++place) {
    if (schema.draw[place].table == "correlations") matrices.push_back(place);
  }
  if (!matrices.empty()) files["correlations.tsv"] = pair_table(schema, draws, matrices, cells);
  if (schema.tree.empty()) return files;

  const Tree tree = parse_newick(schema.tree);
  const auto add = [&](const char* file, const char* dimension, int first_node) {
    const std::vector<TreeColumn> columns = tree_columns(schema, tree, draws, dimension);
    if (!columns.empty()) files[file] = tree_table(tree, columns, first_node, cells);
  };
  add("nodes.tsv", "node", 0);
  add("branches.tsv", "branch", 1);
  return files;
}

}  // namespace codonbayes
