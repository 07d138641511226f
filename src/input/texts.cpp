// Each text is a file that the loader would read. They are read back with none of its repairs, which would change the
// last bits of a profile.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "codonbayes/data/alphabet.hpp"
#include "codonbayes/data/text.hpp"
#include "codonbayes/input/load.hpp"
#include "codonbayes/input/matrix_file.hpp"
#include "codonbayes/input/newick.hpp"
#include "codons.hpp"
#include "names.hpp"
#include "partitions.hpp"
#include "residues.hpp"
#include "table.hpp"
#include "tables.hpp"
#include "words.hpp"

namespace codonbayes {
namespace {

std::string profiles_text(const Dataset& data) {
  std::string text = fmt::format("site\t{}\n", fmt::join(kAminoAcidLetters, "\t"));
  for (std::size_t site = 0; site < data.profiles.size(); ++site)
    text += fmt::format("{}\t{}\n", site + 1, fmt::join(data.profiles[site], "\t"));
  return text;
}

std::string traits_text(const Dataset& data) {
  std::string text = "TaxonName";
  for (const Trait& trait : data.traits) text += '\t' + tsv_cell(trait.name);
  for (std::size_t taxon = 0; taxon < data.alignment.taxa.size(); ++taxon) {
    text += '\n' + tsv_cell(data.alignment.taxa[taxon]);
    for (const Trait& trait : data.traits) text += fmt::format("\t{}", trait.values[taxon]);
  }
  return text + '\n';
}

std::string calibrations_text(const Dataset& data) {
  std::string text = "NodeName\tLowerBound\tUpperBound\tLowerTail\tUpperTail\n";
  for (const auto& [node, lower, upper, lower_tail, upper_tail] : data.calibrations) {
    text += fmt::format("{}\t{}\t{}\t{}\t{}\n", tsv_cell(data.tree.nodes[node].name), lower, upper,
                        lower_tail.value_or(NAN), upper_tail.value_or(NAN));
  }
  return text;
}

[[noreturn]] void refuse(std::string_view part) {
  throw InputError({}, fmt::format("the stored {} is absent or damaged", part),
                   "start the run again from its input files");
}

const std::string& required(const AnalysisTexts& texts, std::string_view part) {
  const auto found = texts.find(part);
  if (found == texts.end()) refuse(part);
  return found->second;
}

/// A column of labels, and then numbers.
struct StoredTable {
  std::vector<std::string> columns;
  std::vector<std::string> labels;
  std::vector<std::vector<double>> rows;
};

/// Empty if the part is absent.
StoredTable read_table(const AnalysisTexts& texts, std::string_view part, std::optional<std::size_t> width) {
  if (!texts.contains(part)) return {};
  Source source(std::string(part), required(texts, part));
  const std::vector<Row> rows = split_rows(source, '\t');
  if (rows.empty()) refuse(part);
  StoredTable table;
  for (const Cell& cell : std::span(rows.front()).subspan(1)) table.columns.push_back(cell.text);
  for (const Row& row : std::span(rows).subspan(1)) {
    if (row.size() != rows.front().size() || row.size() != width.value_or(table.columns.size()) + 1) refuse(part);
    table.labels.push_back(row.front().text);
    auto& values = table.rows.emplace_back();
    for (const Cell& cell : std::span(row).subspan(1)) {
      const auto value = parse_real(cell.text);
      if (!value) refuse(part);
      values.push_back(*value);
    }
  }
  return table;
}

void read_profiles(const AnalysisTexts& texts, Dataset& data) {
  for (const auto& row : read_table(texts, "profiles", kAminoAcids).rows)
    std::ranges::copy(row, data.profiles.emplace_back().begin());
  if (data.profiles.size() > data.alignment.sites) refuse("profiles");
}

void read_traits(const AnalysisTexts& texts, Dataset& data) {
  const StoredTable table = read_table(texts, "traits", std::nullopt);
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    if (table.rows.size() != data.alignment.taxa.size()) refuse("traits");
    Trait& trait = data.traits.emplace_back(Trait{table.columns[column], {}});
    for (const auto& row : table.rows) trait.values.push_back(row[column]);
  }
}

void read_calibrations(const AnalysisTexts& texts, Dataset& data) {
  const StoredTable table = read_table(texts, "calibrations", 4);
  const auto tail = [](double value) { return std::isnan(value) ? std::nullopt : std::optional(value); };
  int node = 0;
  for (std::size_t i = 0; i < table.rows.size(); ++i, ++node) {
    // A name that starts as a guarded formula does has lost that apostrophe.
    const auto is_named = [&](const Node& candidate) {
      return candidate.name == table.labels[i] || candidate.name == '\'' + table.labels[i];
    };
    while (node < data.tree.size() && (data.tree.is_tip(node) || !is_named(data.tree.nodes[node]))) ++node;
    if (node >= data.tree.size()) refuse("calibrations");
    const auto& row = table.rows[i];
    data.calibrations.push_back({node, row[0], row[1], tail(row[2]), tail(row[3])});
  }
}

void read_partitions(const AnalysisTexts& texts, Dataset& data) {
  const StoredTable table = read_table(texts, "partitions", 3);
  std::vector<WrittenRange> ranges;
  for (std::size_t i = 0; i < table.rows.size(); ++i) {
    const auto count = [&](std::size_t column) {
      const double value = table.rows[i][column];
      if (!(value >= 1 && value <= static_cast<double>(data.alignment.sites))) refuse("partitions");
      return static_cast<std::size_t>(value);
    };
    ranges.push_back({table.labels[i], count(0), count(1), count(2)});
  }
  Source source("partitions", "");
  if (!ranges.empty()) data.partitions = make_partitions(source, ranges, {data.alignment.sites, data.alignment.sites});
}

/// Codons are stored without an entry `alphabet`.
Alignment read_alignment(const AnalysisTexts& texts, Source& fasta, const GeneticCode& code) {
  Notices ignored;
  if (!texts.contains("alphabet")) return encode_codons(fasta, parse_fasta(fasta), code, false, ignored);
  for (const Alphabet alphabet : {Alphabet::kNucleotide, Alphabet::kAminoAcid}) {
    if (texts.at("alphabet") == site_noun(alphabet))
      return encode_residues(fasta, parse_fasta(fasta), alphabet, false, ignored);
  }
  refuse("alphabet");
}

}  // namespace

AnalysisTexts to_texts(const Dataset& data) {
  AnalysisTexts texts;
  texts["genetic_code"] = std::to_string(data.code.number());
  texts["alignment"] = to_fasta(data.alignment, data.code);
  texts["tree"] = to_newick(data.tree);
  if (!data.profiles.empty()) texts["profiles"] = profiles_text(data);
  if (!data.traits.empty()) texts["traits"] = traits_text(data);
  if (!data.calibrations.empty()) texts["calibrations"] = calibrations_text(data);
  if (data.alignment.alphabet != Alphabet::kCodon) texts["alphabet"] = site_noun(data.alignment.alphabet);
  if (!data.partitions.empty()) texts["partitions"] = partitions_text(data.partitions);
  if (data.matrix) texts["matrix"] = matrix_text(*data.matrix);
  return texts;
}

Dataset from_texts(const AnalysisTexts& texts) {
  const auto code = GeneticCode::from_ncbi(static_cast<int>(parse_count(required(texts, "genetic_code")).value_or(0)));
  if (!code) refuse("genetic_code");
  Source fasta("alignment", required(texts, "alignment"));
  Dataset data{*code, read_alignment(texts, fasta, *code), parse_newick(required(texts, "tree"))};
  fasta.throw_faults();

  NameIndex unplaced = index_names(data.alignment.taxa);
  for (Node& node : data.tree.nodes) {
    if (node.taxon == Node::kNone) continue;
    const auto taxon = unplaced.extract(node.name);
    if (!taxon) refuse("tree");
    node.taxon = taxon.mapped();
  }
  if (!unplaced.empty()) refuse("tree");
  read_profiles(texts, data);
  read_traits(texts, data);
  read_calibrations(texts, data);
  read_partitions(texts, data);
  if (texts.contains("matrix")) {
    Source matrix("matrix", texts.at("matrix"));
    data.matrix = parse_matrix(matrix);
  }
  return data;
}

}  // namespace codonbayes
