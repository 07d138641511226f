#include "codonbayes/summary/gene_table.hpp"

#include <cstdlib>
#include <map>
#include <vector>

#include "codonbayes/data/text.hpp"
#include "codonbayes/numeric/false_discovery.hpp"
#include "codonbayes/summary/discoveries.hpp"
#include "estimate.hpp"

namespace codonbayes {
namespace {

struct Column {
  std::string name;
  std::vector<std::string> cells;
};

std::vector<Column> columns_of(std::span<const GeneRow> rows) {
  std::vector<Column> columns;
  std::map<std::string_view, std::size_t> places;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (const auto& [name, cell] : rows[row].cells) {
      const auto [place, is_new] = places.emplace(name, columns.size());
      if (is_new) columns.push_back({name, std::vector<std::string>(rows.size(), "NA")});
      columns[place->second].cells[row] = cell;
    }
  }
  return columns;
}

/// For each gene, the rate of the list of all genes that are at least as probable.
std::vector<double> bayesian_rates(const std::vector<double>& probabilities) {
  std::map<double, double> by_probability;
  for (const Discovery& one : discoveries(probabilities, 1)) by_probability[probabilities[one.site]] = one.rate;
  std::vector<double> rates = probabilities;
  for (double& rate : rates) rate = by_probability.at(rate);
  return rates;
}

Column corrected(const Column& column, std::span<const GeneRow> rows, std::string name,
                 std::vector<double> (*correct)(const std::vector<double>&)) {
  std::vector<std::size_t> tested;
  std::vector<double> values;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (!rows[row].reliable || column.cells[row] == "NA") continue;
    tested.push_back(row);
    values.push_back(std::strtod(column.cells[row].c_str(), nullptr));
  }
  values = correct(values);
  Column result{std::move(name), std::vector<std::string>(rows.size(), "NA")};
  for (std::size_t index = 0; index < tested.size(); ++index) result.cells[tested[index]] = rounded(values[index]);
  return result;
}

}  // namespace

std::string gene_table(std::span<const GeneRow> rows) {
  std::vector<Column> columns;
  for (const Column& column : columns_of(rows)) {
    columns.push_back(column);
    const std::string& name = column.name;
    const auto renamed = [&](std::string_view ending, const char* other) {
      return name.substr(0, name.size() - ending.size()) + other;
    };
    if (name.ends_with(kPValueEnding) && name.find(kVersus) != std::string::npos) {
      columns.push_back(corrected(column, rows, renamed(kPValueEnding, "_q"), false_discovery_rates));
    } else if (name.ends_with(kProbabilityEnding)) {
      columns.push_back(corrected(column, rows, renamed(kProbabilityEnding, "_fdr"), bayesian_rates));
    }
  }

  std::string table = "gene\tstatus";
  for (const Column& column : columns) table += '\t' + tsv_cell(column.name);
  table += "\tmessage\n";
  for (std::size_t row = 0; row < rows.size(); ++row) {
    table += tsv_cell(rows[row].gene) + '\t' + rows[row].status;
    for (const Column& column : columns) table += '\t' + column.cells[row];
    table += '\t' + (rows[row].message.empty() ? "NA" : tsv_cell(rows[row].message)) + '\n';
  }
  return table;
}

}  // namespace codonbayes
