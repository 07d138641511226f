#include "dated_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <functional>

#include "codonbayes/core/distinct_names.hpp"
#include "codonbayes/data/labelled_newick.hpp"
#include "codonbayes/data/text.hpp"
#include "codonbayes/diagnostics/convergence.hpp"
#include "dated_point.hpp"

namespace codonbayes::bayescode {
namespace {

/// For each node, its values at all points; none where it has no value.
using NodeSamples = std::vector<std::vector<double>>;

std::vector<std::string> dimension_names(const Chain& chain) {
  std::vector<std::string> names{chain.model().name == "mutsel-ne" ? "PopulationSize" : "Omega", "MutationRatePerTime"};
  for (const Trait& trait : chain.analysis().data.traits) names.push_back(trait.name);
  return names;
}

std::string matrix_block(const char* title, std::size_t size,
                         const std::function<std::string(std::size_t, std::size_t)>& cell) {
  std::string text = fmt::format("\n{}\n\n", title);
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j < size; ++j) text += fmt::format("{:>18}", cell(i, j));
    text += '\n';
  }
  return text;
}

std::string as_tag(std::string name) {
  std::ranges::replace_if(
      name, [](unsigned char letter) { return letter < 0x80 && std::isalnum(letter) == 0 && letter != '-'; }, '_');
  return name;
}

/// Scripts that read these trees take quotes for a part of the name, so only a name that would break the tree has them.
std::string nhx_name(const std::string& name) {
  return name.find_first_of("()[]':;, ") == std::string::npos ? name : newick_name(name);
}

std::string nhx_tree(const Tree& tree, const NodeSamples& durations, const std::string& tag, NodeSamples samples) {
  const auto label = [&](int node) {
    std::string text = nhx_name(tree.nodes[node].name);
    if (node > 0) text += fmt::format(":{:.8g}", mean_of(durations[node]));
    std::vector<double>& values = samples[node];
    if (values.empty()) return text;
    std::ranges::sort(values);
    return text + fmt::format("[&&NHX:{0}={1:e}:{0}_max={2:e}:{0}_min={3:e}]", tag, mean_of(values),
                              quantile_of_sorted(values, 0.95), quantile_of_sorted(values, 0.05));
  };
  return to_labelled_newick(tree, label) + '\n';
}

}  // namespace

std::string covariance_text(const Chain& chain, const Points& points) {
  const std::vector<std::string> names = dimension_names(chain);
  const std::size_t size = names.size();
  const double weight = 1 / static_cast<double>(points.size());
  std::vector<double> mean(size * size);
  std::vector<double> correlations(size * size);
  std::vector<double> positive(size * size);
  for (const std::size_t point : points) {
    const std::span<const double> covariance = chain.values(point, "covariance");
    for (std::size_t place = 0; place < mean.size(); ++place) {
      mean[place] += weight * covariance[place];
      const double variances = covariance[place / size * (size + 1)] * covariance[place % size * (size + 1)];
      correlations[place] += weight * covariance[place] / std::sqrt(variances);
      positive[place] += covariance[place] > 0 ? weight : 0;
    }
  }
  const auto shown = [](double value) { return fmt::format("{:.6g}", value); };
  const auto covariance = [&](std::size_t i, std::size_t j) { return shown(mean[i * size + j]); };
  const auto correlation = [&](std::size_t i, std::size_t j) { return shown(correlations[i * size + j]); };
  const auto probability = [&](std::size_t i, std::size_t j) { return i == j ? "-" : shown(positive[i * size + j]); };
  return fmt::format("entries are in the following order:\n{}\n", fmt::join(names, "\n")) +
         matrix_block("covariances", size, covariance) + matrix_block("correlation coefficients", size, correlation) +
         matrix_block("posterior probs", size, probability);
}

std::map<std::string, std::string> annotated_trees(const Chain& chain, const Points& points) {
  const Tree& tree = chain.analysis().data.tree;
  const std::vector<std::string> names = dimension_names(chain);
  const NodeSamples none(tree.nodes.size());
  NodeSamples durations = none;
  NodeSamples lengths = none;
  NodeSamples contrasts = none;
  std::vector<NodeSamples> exponentials(names.size(), none);
  for (const std::size_t point : points) {
    const DatedPoint dated(chain, point);
    const std::span<const double> branch_lengths = chain.values(point, "branch_length");
    for (int node = 0; node < tree.size(); ++node) {
      for (int i = 0; i < dated.dimensions(); ++i) exponentials[i][node].push_back(std::exp(dated.value(i, node)));
      if (node == 0) continue;
      durations[node].push_back(dated.duration(node));
      lengths[node].push_back(branch_lengths[node - 1]);
      contrasts[node].push_back(dated.change(0, node) / std::sqrt(dated.duration(node)));
    }
  }

  std::map<std::string, std::string> trees;
  DistinctNames tags;
  const auto add = [&](const std::string& name, const NodeSamples& samples) {
    const std::string tag = tags.claim(as_tag(name));
    trees[tag] = nhx_tree(tree, durations, tag, samples);
  };
  add("BranchTime", durations);
  add("BranchLength", lengths);
  if (names[0] == "PopulationSize") add("ContrastPopulationSize", contrasts);
  for (std::size_t i = 0; i < names.size(); ++i) add(names[i], exponentials[i]);
  return trees;
}

}  // namespace codonbayes::bayescode
