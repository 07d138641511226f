#include <fmt/core.h>
#include <rapidcheck.h>

#include <cmath>
#include <cstdlib>

#include "codonbayes/data/text.hpp"
#include "support.hpp"

namespace codonbayes {
namespace {

void check_property(const std::function<void()>& property) {
  setenv("RC_PARAMS", "seed=1 max_success=200", /*replace=*/0);
  EXPECT_TRUE(rc::check(property));
}

int below(int end) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, end)); }
double positive_real() { return std::ldexp(1.0 / (1 + below(999)), below(20) - 10); }

/// Punctuation of every format, and then a serial number to make it unique.
std::string awkward_name(std::size_t serial) {
  static const std::string letters = "ab_1'\"()[]{}<>&#$=+-@,;:.|/\\*";
  std::string name;
  for (int size = below(5); size > 0; --size) name += letters[below(static_cast<int>(letters.size()))];
  return fmt::format("{}z{}", name, serial);
}

std::string any_codons(const GeneticCode& code, int sites) {
  std::string letters;
  for (int site = 0; site < sites; ++site) {
    int codon = below(kCodons);
    while (code.is_stop(codon)) codon = (codon + 1) % kCodons;
    std::string written = codon_letters(codon);
    if (below(4) == 0) {  // Widening a sense codon leaves it a sense codon.
      char& letter = written[below(3)];
      letter = kIupacLetters[kIupacLetters.find(letter) | below(16)];
    }
    letters += below(10) == 0 ? "---" : written;
  }
  return letters;
}

struct Sample {
  Inputs inputs;  ///< With the alignment in FASTA.
  std::vector<std::string> names;
  std::vector<std::string> rows;
};

Sample any_sample() {
  const GeneticCode code = GeneticCode::all()[below(static_cast<int>(GeneticCode::all().size()))];
  Sample sample{{.alignment = "", .genetic_code = code.number()}, {}, {}};
  const int sites = 1 + below(12);
  std::vector<std::string> clades;
  for (int taxa = 2 + below(8); taxa > 0; --taxa) {
    sample.names.push_back(awkward_name(sample.names.size()));
    sample.rows.push_back(any_codons(code, sites));
    sample.inputs.alignment += fmt::format(">{}\n{}\n", sample.names.back(), sample.rows.back());
    clades.push_back(newick_name(sample.names.back()));
  }
  for (std::size_t serial = 100; clades.size() > 1; ++serial) {
    std::string joined;
    for (int children = 2 + below(2); children > 0 && !clades.empty(); --children) {
      const auto child = clades.begin() + below(static_cast<int>(clades.size()));
      joined += fmt::format("{}{}#{}:{}", joined.empty() ? "(" : ",", *child, below(3), positive_real());
      clades.erase(child);
    }
    clades.push_back(joined + ')' + newick_name(awkward_name(serial)));
  }
  sample.inputs.tree = clades.front() + ';';
  return sample;
}

TEST(RoundTrip, EveryFormatAndWidthGivesTheSameAlignment) {
  check_property([] {
    const auto [inputs, names, rows] = any_sample();
    const std::size_t length = rows.front().size();
    const std::size_t width = 1 + below(40);
    std::string sequential = fmt::format("{} {}\n", rows.size(), length);
    std::string interleaved = sequential;
    std::string clustal = "CLUSTAL\n";
    std::string nexus = fmt::format("#NEXUS\nbegin data; dimensions nchar={}; format interleave; matrix\n", length);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      sequential += names[row] + '\n';
      for (std::size_t start = 0; start < length; start += width) sequential += rows[row].substr(start, width) + '\n';
    }
    for (std::size_t start = 0; start < length; start += width) {
      clustal += '\n';
      for (std::size_t row = 0; row < rows.size(); ++row) {
        const std::string letters = ' ' + rows[row].substr(start, width) + '\n';
        interleaved += (start == 0 ? names[row] : "") + letters;
        clustal += names[row] + letters;
        nexus += newick_name(names[row]) + letters;
      }
    }
    const Alignment expected = inputs.load().alignment;
    RC_ASSERT(expected.taxa == names);
    for (const std::string& text : {sequential, interleaved, clustal, nexus + ";end;"}) {
      Inputs other = inputs;
      other.alignment = text;
      RC_LOG() << text;
      RC_ASSERT(other.load().alignment == expected);
    }
  });
}

TEST(RoundTrip, TextsGiveBackTheDataset) {
  check_property([] {
    Dataset data = any_sample().inputs.load();
    data.profiles.resize(data.alignment.sites);
    for (Profile& profile : data.profiles) std::ranges::generate(profile, positive_real);
    Trait& trait = data.traits.emplace_back(Trait{fmt::format("={} x", awkward_name(0)), {}});
    for (std::size_t i = 0; i < data.alignment.taxa.size(); ++i)
      trait.values.push_back(below(3) == 0 ? NAN : -positive_real());
    for (int node = 0; node < data.tree.size(); ++node) {
      if (!data.tree.is_tip(node) && below(2) == 0)
        data.calibrations.push_back({.node = node, .lower = positive_real(), .lower_tail = 0.025});
    }

    const Dataset back = from_texts(to_texts(data));
    RC_ASSERT(back.code == data.code);
    RC_ASSERT(back.alignment == data.alignment);
    RC_ASSERT(back.tree == data.tree);
    RC_ASSERT(back.profiles == data.profiles);
    RC_ASSERT(back.calibrations == data.calibrations);
    RC_ASSERT(back.traits.at(0).name == trait.name);
    const auto same = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
    RC_ASSERT(std::ranges::equal(back.traits.at(0).values, trait.values, same));
  });
}

/// The length of the path between each pair of taxa.
std::map<std::pair<std::string, std::string>, double> distances_by_name(const Tree& tree) {
  const std::vector<int> ends = tree.subtree_ends();
  std::map<std::pair<std::string, std::string>, double> all;
  for (int a = 0; a < tree.size(); ++a) {
    for (int b = 0; b < tree.size() && tree.is_tip(a); ++b) {
      for (int top = 1; top < tree.size() && tree.is_tip(b); ++top) {
        const bool separates = (top <= a && a < ends[top]) != (top <= b && b < ends[top]);
        all[{tree.nodes[a].name, tree.nodes[b].name}] += separates ? tree.nodes[top].length.value() : 0;
      }
    }
  }
  return all;
}

TEST(RoundTrip, PruningAndMergingTheRootKeepDistances) {
  check_property([] {
    auto [inputs, names, rows] = any_sample();
    Tree whole = inputs.load().tree;
    for (Node& node : whole.nodes) node.mark = std::min(node.mark, 1);
    inputs.tree = to_newick(whole);
    inputs.alignment.clear();
    for (std::size_t row = 0; row < rows.size(); ++row) {
      if (row < 2 || below(2) == 0) inputs.alignment += fmt::format(">{}\n{}\n", names[row], rows[row]);
    }
    const Tree pruned = inputs.load().tree;
    RC_ASSERT(std::ranges::count(pruned.child_counts(), 1) == 0);
    const auto expected = distances_by_name(whole);
    for (const auto& [pair, distance] : distances_by_name(merge_root_branches(pruned))) {
      RC_ASSERT(std::abs(distance - expected.at(pair)) <= 1e-12 * distance);
    }
  });
}

}  // namespace
}  // namespace codonbayes
