#include "codonbayes/summary/ancestors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "codonbayes/data/text.hpp"
#include "codonbayes/numeric/parallel.hpp"

namespace codonbayes {
namespace {

constexpr float kLeastAlternative = 0.01F;

/// One way to spell an ancestor, and the three columns that it gives the table.
struct Spelling {
  std::string column;
  std::string file;
  std::vector<std::string> states;

  /// Appends the cells of the likeliest state and of its rivals, and returns that state.
  const std::string& add_cells(std::span<const float> probabilities, std::string& row) const {
    const std::size_t best = std::ranges::max_element(probabilities) - probabilities.begin();
    std::vector<std::size_t> rivals;
    for (std::size_t state = 0; state < states.size(); ++state) {
      if (state != best && probabilities[state] >= kLeastAlternative) rivals.push_back(state);
    }
    std::ranges::stable_sort(rivals, {}, [&](std::size_t state) { return -probabilities[state]; });
    row += fmt::format("\t{}\t{:.4f}\t", states[best], probabilities[best]);
    for (const std::size_t state : rivals)
      row += fmt::format("{}{}:{:.4f}", state == rivals.front() ? "" : ",", states[state], probabilities[state]);
    return states[best];
  }
};

std::vector<Spelling> spellings_of(Alphabet alphabet) {
  const auto by_letter = [](const char* column, const char* file, std::string_view letters) {
    Spelling spelling{column, file, {}};
    for (const char letter : letters) spelling.states.emplace_back(1, letter);
    return spelling;
  };
  if (alphabet == Alphabet::kNucleotide) return {by_letter("nucleotide", "ancestors.fasta", kNucleotideLetters)};
  if (alphabet == Alphabet::kAminoAcid) return {by_letter("amino_acid", "ancestors.fasta", kAminoAcidLetters)};
  Spelling codons{"codon", "ancestors.fasta", {}};
  for (int codon = 0; codon < kCodons; ++codon) codons.states.push_back(codon_letters(codon));
  return {codons, by_letter("amino_acid", "ancestors_protein.fasta", kAminoAcidLetters)};
}

/// By node and site: how many tips below it have data.
std::vector<std::vector<int>> tips_with_data(const Tree& tree, const Alignment& alignment) {
  std::vector counts(tree.nodes.size(), std::vector<int>(alignment.sites));
  for (int node = tree.size() - 1; node > 0; --node) {
    for (std::size_t site = 0; site < alignment.sites; ++site) {
      if (tree.is_tip(node)) counts[node][site] = alignment.at(tree.nodes[node].taxon, site) == kMissing ? 0 : 1;
      counts[tree.nodes[node].parent][site] += counts[node][site];
    }
  }
  return counts;
}

/// The changes on the branch above a node.
std::string change_rows(const Tree& tree, int node, const GeneticCode& code, const Ancestors& ancestors,
                        std::span<const Spelling> spellings, const Reference& reference) {
  const int parent = tree.nodes[node].parent;
  const std::string branch = tsv_cell(tree.nodes[node].name) + '\t' + tsv_cell(tree.nodes[parent].name);
  std::string rows;
  for (std::size_t site = 0; site < ancestors.sites.size(); ++site) {
    const int from = ancestors.joint[site * tree.size() + parent];
    const int to = ancestors.joint[site * tree.size() + node];
    if (from == to) continue;
    rows += fmt::format("{}\t{}{}\t{}\t{}\t{:.4f}", branch, site + 1,
                        reference.empty() ? "" : reference_cells(reference[site]), spellings[0].states[from],
                        spellings[0].states[to], ancestors.end_probabilities[site * tree.size() + node]);
    if (spellings.size() > 1) {
      rows +=
          fmt::format("\t{}\t{}\t{}", kAminoAcidLetters[code.amino_acid(from)], kAminoAcidLetters[code.amino_acid(to)],
                      code.amino_acid(from) == code.amino_acid(to) ? "synonymous" : "nonsynonymous");
    }
    rows += '\n';
  }
  return rows;
}

}  // namespace

Files ancestor_files(const Tree& tree, const Alignment& alignment, const GeneticCode& code,
                     std::span<const float> probabilities, const Reference& reference) {
  const std::vector<Spelling> spellings = spellings_of(alignment.alphabet);
  const auto with_data = tips_with_data(tree, alignment);
  std::vector<int> inner;
  for (int node = 0; node < tree.size(); ++node) {
    if (!tree.is_tip(node)) inner.push_back(node);
  }
  const std::size_t places = probabilities.size() / alignment.sites / inner.size();

  std::vector<std::string> rows(inner.size());
  std::vector sequences(spellings.size(), std::vector<std::string>(inner.size()));
  parallel_for(inner.size(), [&](std::size_t place) {
    const int node = inner[place];
    const std::string name = tsv_cell(tree.nodes[node].name);
    for (std::size_t site = 0; site < alignment.sites; ++site) {
      rows[place] += fmt::format("{}\t{}{}\t{}", name, site + 1,
                                 reference.empty() ? "" : reference_cells(reference[site]), with_data[node][site]);
      const auto spell = [&](std::size_t way, std::span<const float> values) {
        const std::string& state = spellings[way].add_cells(values, rows[place]);
        sequences[way][place] += with_data[node][site] > 0 ? state : std::string(state.size(), '-');
      };
      const auto own = probabilities.subspan((site * inner.size() + place) * places, spellings[0].states.size());
      spell(0, own);
      if (alignment.alphabet == Alphabet::kCodon) {
        std::array<float, kAminoAcids> sums{};
        for (int codon = 0; codon < kCodons; ++codon) {
          if (!code.is_stop(codon)) sums[code.amino_acid(codon)] += own[codon];
        }
        spell(1, sums);
      }
      rows[place] += '\n';
    }
  });

  Files files{{"ancestors.nwk", to_newick(tree) + '\n'}};
  std::string& table = files["ancestors.tsv"] =
      fmt::format("node\tsite{}\ttips", reference.empty() ? "" : kReferenceHeadings);
  for (std::size_t way = 0; way < spellings.size(); ++way) {
    table += fmt::format("\t{0}\tp_{0}\tother_{0}s", spellings[way].column);
    for (std::size_t place = 0; place < inner.size(); ++place) {
      files[spellings[way].file] +=
          fmt::format(">{}\n{}\n", with_underscores(tree.nodes[inner[place]].name), sequences[way][place]);
    }
  }
  table += '\n';
  for (const std::string& text : rows) table += text;
  return files;
}

Files joint_ancestor_files(const Tree& tree, const Alignment& alignment, const GeneticCode& code,
                           const Ancestors& ancestors, const Reference& reference) {
  const std::vector<Spelling> spellings = spellings_of(alignment.alphabet);
  const auto with_data = tips_with_data(tree, alignment);
  const std::string_view headings = reference.empty() ? "" : kReferenceHeadings;
  Files files;
  std::string& changes = files["changes.tsv"] =
      fmt::format("node\tparent\tsite{}\tfrom\tto\tprobability{}\n", headings,
                  spellings.size() > 1 ? "\tfrom_amino_acid\tto_amino_acid\tkind" : "");
  for (int node = 0; node < tree.size(); ++node) {
    if (node > 0) changes += change_rows(tree, node, code, ancestors, spellings, reference);
    for (std::size_t way = 0; way < spellings.size() && !tree.is_tip(node); ++way) {
      std::string& fasta = files["joint_" + spellings[way].file];
      fasta += '>' + with_underscores(tree.nodes[node].name) + '\n';
      for (std::size_t site = 0; site < alignment.sites; ++site) {
        const int state = ancestors.joint[site * tree.size() + node];
        const std::string& letters = spellings[way].states[way == 0 ? state : code.amino_acid(state)];
        fasta += with_data[node][site] > 0 ? letters : std::string(letters.size(), '-');
      }
      fasta += '\n';
    }
  }
  std::string& sites = files["joint_sites.tsv"] = fmt::format("site{}\tprobability\tproven\n", headings);
  for (std::size_t site = 0; site < alignment.sites; ++site) {
    sites += fmt::format("{}{}\t{:.4g}\t{:d}\n", site + 1, reference.empty() ? "" : reference_cells(reference[site]),
                         ancestors.sites[site].joint_probability, ancestors.sites[site].proven);
  }
  return files;
}

}  // namespace codonbayes
