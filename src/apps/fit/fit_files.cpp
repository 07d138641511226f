#include "fit_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "codonbayes/data/text.hpp"
#include "codonbayes/input/matrix_file.hpp"

namespace codonbayes {
namespace {

/// The place of each quantity.
using QuantityIndex = std::map<std::string, std::size_t>;

void add_ages(const Fit& fit, const QuantityIndex& index, Tree tree, Files& files) {
  const auto tips = spanning_tips(tree);
  std::string table = "node\ttaxon1\ttaxon2\tage\tstandard_error\n";
  std::vector<double> ages(tree.size());
  for (int node = 0; node < tree.size(); ++node) {
    double error = NAN;
    if (!tree.is_tip(node)) {
      const std::size_t place = index.at("age_" + tree.nodes[node].name);
      ages[node] = fit.quantities[place].value;
      error = fit.standard_errors[place];
    }
    if (node > 0) tree.nodes[node].length = ages[tree.nodes[node].parent] - ages[node];
    table += fmt::format("{}\t{}\t{}\t{:.7g}\t{}\n", tsv_cell(tree.nodes[node].name),
                         tsv_cell(tree.nodes[tips[node].first].name), tsv_cell(tree.nodes[tips[node].second].name),
                         ages[node], std::isfinite(error) ? fmt::format("{:.7g}", error) : "NA");
  }
  files[fit.model + "/nodes.tsv"] = std::move(table);
  files[fit.model + "/dated.nwk"] = to_newick(tree) + '\n';
}

std::string partition_trees(const Fit& fit, Tree tree) {
  std::string text;
  for (std::size_t first = tree.nodes.size(); first < fit.estimates.lengths.size(); first += tree.nodes.size()) {
    for (int node = 1; node < tree.size(); ++node) tree.nodes[node].length = fit.estimates.lengths[first + node];
    text += to_newick(tree) + '\n';
  }
  return text;
}

/// The pair that the others are relative to has no quantity, and nor have equal frequencies.
AminoAcidMatrix estimated_matrix(const Fit& fit, const QuantityIndex& index, const std::string& suffix) {
  const auto value_or = [&](const std::string& name, double otherwise) {
    const auto found = index.find(index.contains(name) ? name : name + suffix);
    return found == index.end() ? otherwise : fit.quantities[found->second].value;
  };
  AminoAcidMatrix matrix;
  for (const char high : kAminoAcidLetters) {
    for (const char low : kAminoAcidLetters.substr(0, kAminoAcidLetters.find(high)))
      matrix.exchangeabilities.push_back(value_or(fmt::format("rate_{}{}", low, high), 1));
    matrix.frequencies.push_back(value_or(fmt::format("frequency_{}", high), 1.0 / kAminoAcids));
  }
  return matrix;
}

}  // namespace

void add_model_files(const Fit& fit, const Dataset& data, Files& files) {
  QuantityIndex index;
  for (const NamedValue& quantity : fit.quantities) index.emplace(quantity.name, index.size());
  if (index.contains("root_height")) add_ages(fit, index, data.tree, files);
  if (fit.estimates.lengths.size() > data.tree.nodes.size())
    files[fit.model + "/partition_trees.nwk"] = partition_trees(fit, data.tree);
  if (fit.model != "aa-gtr") return;
  const std::string first = data.partitions.empty() ? "" : '[' + data.partitions[0].name + ']';
  if (first.empty() || (!index.contains("rate_AC" + first) && !index.contains("frequency_A" + first))) {
    files[fit.model + "/matrix.dat"] = matrix_text(estimated_matrix(fit, index, ""));
    return;
  }
  for (std::size_t part = 0; part < data.partitions.size(); ++part)
    files[fmt::format("{}/matrix{}.dat", fit.model, part + 1)] =
        matrix_text(estimated_matrix(fit, index, '[' + data.partitions[part].name + ']'));
}

}  // namespace codonbayes
