#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "codonbayes/data/text.hpp"
#include "codonbayes/input/newick.hpp"
#include "codonbayes/summary/ancestors.hpp"
#include "draw_tables.hpp"
#include "predicted_tables.hpp"
#include "site_tables.hpp"

namespace codonbayes {
namespace {

/// The schema's tree, with its taxa and with the mean lengths at these states.
Tree tree_of_states(const Predicting& from) {
  std::map<std::string, int> taxon_named;
  for (const Node& node : from.data.tree.nodes) taxon_named[node.name] = node.taxon;
  Tree tree = parse_newick(from.schema().tree);
  std::vector<double> sums(tree.nodes.size() - 1);
  for (const StoredState& state : from.states)
    std::ranges::transform(sums, state.at("branch_length"), sums.begin(), std::plus());
  for (int node = 1; node < tree.size(); ++node) {
    tree.nodes[node].length = sums[node - 1] / static_cast<double>(from.states.size());
    if (tree.is_tip(node)) tree.nodes[node].taxon = taxon_named.at(tree.nodes[node].name);
  }
  return tree;
}

/// The expected numbers of one kind of substitution, gathered over the states.
struct Tally {
  Tally(std::string kind, std::size_t sites, std::size_t nodes)
      : name(std::move(kind)), sums(sites * nodes), of_sites(sites), of_branches(nodes) {}

  void add(std::span<const double> expected) {
    for (std::vector<double>& branch : of_branches) branch.push_back(0);
    std::size_t cell = 0;
    for (std::vector<double>& site : of_sites) {
      site.push_back(0);
      for (std::vector<double>& branch : of_branches) {
        site.back() += expected[cell];
        branch.back() += expected[cell];
        sums[cell] += expected[cell];
        ++cell;
      }
    }
  }

  std::string name;
  std::vector<double> sums;  ///< By site and node.
  // These have a value for each state.
  std::vector<std::vector<double>> of_sites;
  std::vector<std::vector<double>> of_branches;
};

Files substitution_tables(const Predicting& from, const Tree& tree, const std::array<Tally, 2>& kinds) {
  constexpr double kLeastListed = 0.01;
  std::string headings;
  std::vector<TreeColumn> columns;
  for (const Tally& kind : kinds) {
    headings += headings_of(kind.name, Cells::kEstimates);
    columns.push_back({kind.name, false, {}});
    for (const std::vector<double>& branch : kind.of_branches)
      columns.back().estimates.push_back(estimate_from(branch));
  }
  const Reference& reference = from.options.reference;
  const auto of_site = [&](std::size_t site) {
    return interval_cells(estimate_from(kinds[0].of_sites[site])) +
           interval_cells(estimate_from(kinds[1].of_sites[site]));
  };

  std::string both =
      fmt::format("node\tsite{}\tsynonymous\tnonsynonymous\n", reference.empty() ? "" : kReferenceHeadings);
  for (std::size_t node = 1; node < tree.nodes.size(); ++node) {
    for (std::size_t site = 0; site < from.data.alignment.sites; ++site) {
      const auto mean = [&](const Tally& kind) {
        return kind.sums[site * tree.nodes.size() + node] / static_cast<double>(from.states.size());
      };
      if (mean(kinds[0]) + mean(kinds[1]) < kLeastListed) continue;
      both += fmt::format("{}\t{}{}\t{:.4f}\t{:.4f}\n", tsv_cell(tree.nodes[node].name), site + 1,
                          reference.empty() ? "" : reference_cells(reference[site]), mean(kinds[0]), mean(kinds[1]));
    }
  }
  return {
      {"site_substitutions.tsv", table_of(site_rows(from.schema().dimension("site"), reference, headings, of_site))},
      {"branch_substitutions.tsv", tree_table(tree, columns, 1, Cells::kEstimates)},
      {"substitutions.tsv", std::move(both)}};
}

}  // namespace

Files reconstruction_tables(const Predicting& from) {
  if (!from.options.ancestors && !from.options.substitutions) return {};
  const Tree tree = tree_of_states(from);
  const Alignment& alignment = from.data.alignment;
  const std::size_t nodes = tree.nodes.size();
  const std::size_t counted = from.options.substitutions ? alignment.sites : 0;
  Reconstruction sums;
  if (from.options.ancestors) sums.codons.resize(alignment.sites * (nodes - alignment.taxa.size()) * kCodons);
  std::array kinds{Tally("synonymous", counted, nodes), Tally("nonsynonymous", counted, nodes)};
  for (const StoredState& state : from.states) {
    sums.synonymous.assign(counted * nodes, 0);
    sums.nonsynonymous.assign(counted * nodes, 0);
    from.predictor.reconstruct(state, sums);
    kinds[0].add(sums.synonymous);
    kinds[1].add(sums.nonsynonymous);
  }

  Files files;
  if (from.options.substitutions) files = substitution_tables(from, tree, kinds);
  if (!from.options.ancestors) return files;
  for (float& sum : sums.codons) sum /= static_cast<float>(from.states.size());
  files.merge(ancestor_files(tree, alignment, from.data.code, sums.codons, from.options.reference));
  return files;
}

}  // namespace codonbayes
