#include "codonbayes/input/describe.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "codonbayes/data/alphabet.hpp"
#include "tree_parser.hpp"
#include "words.hpp"

namespace codonbayes {
namespace {

std::string line(std::string_view label, std::string_view value) {
  return fmt::format("{:<14} {}\n", fmt::format("{}:", label), value);
}

std::string describe_missing(const Alignment& alignment) {
  const auto missing = std::ranges::count(alignment.symbols, kMissing);
  const auto ambiguous = std::ranges::count_if(alignment.symbols, [](Symbol symbol) { return symbol > kMissing; });
  const double percent = 100.0 * static_cast<double>(missing) / static_cast<double>(alignment.symbols.size());
  return fmt::format("{} of {} {}s ({:.1f}%), and {} ambiguous", missing, alignment.symbols.size(),
                     site_noun(alignment.alphabet), percent, ambiguous);
}

std::string describe_tree(const Tree& tree) {
  const std::vector<int> children = tree.child_counts();
  std::string text = counted(tree.nodes.size() - 1, "branch", "branches");
  double length = 0;
  for (const Node& node : tree.nodes) length += node.length.value_or(0);
  text += tree.has_lengths() ? fmt::format(" of total length {:.6g}", length) : " without lengths";
  const auto polytomies = std::count_if(children.begin() + 1, children.end(), [](int count) { return count > 2; });
  if (polytomies > 0) text += "; " + counted(polytomies, "polytomy", "polytomies");
  return text;
}

std::string describe_bounds(const Calibration& calibration) {
  if (std::isinf(calibration.upper)) return fmt::format("at least {}", calibration.lower);
  if (calibration.lower == 0) return fmt::format("at most {}", calibration.upper);
  return fmt::format("from {} to {}", calibration.lower, calibration.upper);
}

std::string name_and_tips(const Tree& tree, int node, std::pair<int, int> tips) {
  const std::string& name = tree.nodes[node].name;
  return tree.is_tip(node) ? name : fmt::format("{} ({})", name, node_in_words(tree, node, tips));
}

}  // namespace

std::map<int, std::string> describe_marks(const Tree& tree) {
  const auto tips = spanning_tips(tree);
  std::map<int, std::vector<std::string>> marked;
  for (int node = 1; node < tree.size(); ++node) {
    if (tree.nodes[node].mark != 0) marked[tree.nodes[node].mark].push_back(name_and_tips(tree, node, tips[node]));
  }
  std::map<int, std::string> texts;
  for (const auto& [mark, branches] : marked) {
    texts[mark] = fmt::format("{}, to {}", counted(branches.size(), "branch", "branches"), listed(branches));
  }
  return texts;
}

std::string describe(const Dataset& data) {
  const Tree& tree = data.tree;
  const auto tips = spanning_tips(tree);
  const auto in_words = [&](int node) { return name_and_tips(tree, node, tips[node]); };

  const std::string_view noun = site_noun(data.alignment.alphabet);
  std::string text = line("Taxa", fmt::format("{} ({})", data.alignment.taxa.size(), listed(data.alignment.taxa)));
  text += line("Sites", counted(data.alignment.sites, noun));
  if (data.alignment.alphabet == Alphabet::kCodon)
    text += line("Genetic code", fmt::format("{} ({})", data.code.number(), data.code.name()));
  text += line("Missing", describe_missing(data.alignment));
  text += line("Tree", describe_tree(tree));
  const int at_root = tree.child_counts()[0];
  text +=
      line("Root", at_root == 2 ? fmt::format("rooted between {} and {}", in_words(1), in_words(tree.subtree_ends()[1]))
                                : fmt::format("unrooted ({} branches meet at the top)", at_root));

  const std::map<int, std::string> marks = describe_marks(tree);
  if (marks.empty()) text += line("Marks", "none");
  for (const auto& [mark, branches] : marks) text += line(fmt::format("Mark #{}", mark), branches);

  for (const auto& [name, sites] : data.partitions) {
    text += line("Partition", fmt::format("{}: {}, from {} to {}", name, counted(sites.size(), noun), sites.front() + 1,
                                          sites.back() + 1));
  }
  if (data.matrix) text += line("Matrix", "190 exchangeabilities and 20 frequencies");
  if (!data.profiles.empty()) text += line("Profiles", counted(data.profiles.size(), "site"));
  for (const auto& [name, values] : data.traits) {
    const auto missing = std::ranges::count_if(values, [](double value) { return std::isnan(value); });
    text += line("Trait", fmt::format("{}, missing for {} of {} taxa", name, missing, values.size()));
  }
  for (const Calibration& calibration : data.calibrations) {
    text += line("Calibration", fmt::format("{}: {}", in_words(calibration.node), describe_bounds(calibration)));
  }
  return text;
}

}  // namespace codonbayes
