#include "tree_columns.hpp"

#include <algorithm>
#include <map>

namespace codonbayes {

std::vector<TreeColumn> tree_columns(const Schema& schema, const Tree& tree, const DrawEstimates& draws,
                                     std::string_view dimension) {
  std::map<std::string_view, int> node_named;
  for (int node = 0; node < tree.size(); ++node) node_named[tree.nodes[node].name] = node;

  std::vector<TreeColumn> columns;
  for (std::size_t place = 0; place < schema.draw.size(); ++place) {
    const Variable& variable = schema.draw[place];
    if (variable.dimensions.empty() || variable.dimensions.front() != dimension) continue;
    const bool labelled = variable.dimensions.size() > 1;
    const std::vector<std::string> names =
        labelled ? schema.dimension(variable.dimensions[1]).labels : std::vector{variable.name};
    const std::vector<std::string>& rows = schema.dimension(dimension).labels;
    for (std::size_t column = 0; column < names.size(); ++column) {
      std::vector estimates(tree.nodes.size(), estimate_from({}));
      for (std::size_t row = 0; row < rows.size(); ++row) {
        estimates[node_named.at(rows[row])] = draws[place].at(row * names.size() + column);
      }
      columns.push_back({names[column], labelled, std::move(estimates)});
    }
  }
  std::ranges::stable_sort(columns, {}, &TreeColumn::named_by_user);
  return columns;
}

}  // namespace codonbayes
