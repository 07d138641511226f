#include "codonbayes/input/load.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <utility>

#include "calibration_entries.hpp"
#include "codonbayes/input/codon_positions.hpp"
#include "codonbayes/input/load_parts.hpp"
#include "codonbayes/input/text_file.hpp"
#include "codonbayes/input/tree_calibrations.hpp"
#include "partitions.hpp"
#include "residues.hpp"
#include "tables.hpp"
#include "tree_choices.hpp"
#include "tree_matching.hpp"
#include "words.hpp"

namespace codonbayes {
namespace {

/// Takes each step as far as the faults of earlier ones allow, so that one error can list them all.
class Loader {
 public:
  Loader(const InputFiles& files, const TextReader& read_text, Notices& notices)
      : files_(files), read_text_(read_text), notices_(notices) {
    if (const auto code = GeneticCode::from_ncbi(files.genetic_code)) {
      data_.code = *code;
      return;
    }
    std::vector<int> numbers;
    for (const GeneticCode& code : GeneticCode::all()) numbers.push_back(code.number());
    throw InputError({"--genetic-code"}, fmt::format("there is no NCBI genetic code {}", files.genetic_code),
                     fmt::format("use one of {}", fmt::join(numbers, ", ")));
  }

  Dataset with_alignment() && {
    Source* const source = open(files_.alignment);
    Sequences sequences;
    attempt(source, [&] { sequences = parse_sequences(*source); });
    NameIndex known;
    for (const Sequence& row : sequences.rows) known.insert({{row.name, 0}, {title_of(row), 0}});
    parse_tree(known);

    // A FASTA name ends at its first space, unless the tree has the whole line as a name.
    const NameIndex tips = index_names(tip_names(written_.tree));
    for (Sequence& row : sequences.rows) {
      if (std::string title = title_of(row); row.place.starts_with(row.name) && tips.contains(title))
        row.name = std::move(title);
    }
    std::optional<std::size_t> sites;
    if (!sequences.rows.empty() || (source != nullptr && source->fault_count() == 0)) {
      attempt(source, [&] {
        data_.alignment = encode_as(files_.alphabet, *source, sequences, data_.code, files_.mask_stops, notices_);
        if (source->fault_count() == 0) sites = data_.alignment.sites;
      });
    }
    fit_tree();
    read_tables(sites);
    const std::vector<WrittenRange> ranges = read_ranges();
    if (sites) {
      const RowLength columns{*sites, sequences.rows.front().length};
      divide(ranges, columns);
      if (sequences.genes_split_codons && data_.alignment.alphabet != Alphabet::kNucleotide) sequences.genes.clear();
      if (files_.partitions.empty() && !sequences.genes.empty()) {
        attempt(source, [&] { data_.partitions = make_partitions(*source, sequences.genes, columns); });
        notices_.push_back(
            fmt::format("Option G in the header gives {}.", counted(data_.partitions.size(), "partition")));
      }
    }
    throw_faults();
    return std::move(data_);
  }

  Dataset without_alignment(std::optional<std::size_t> sites) && {
    parse_tree({});
    data_.alignment.taxa = tip_names(written_.tree);
    data_.alignment.alphabet = files_.alphabet.value_or(Alphabet::kNucleotide);
    const std::vector<WrittenRange> ranges = read_ranges();
    const auto is_open = [](const WrittenRange& range) { return range.last == WrittenRange::kToTheEnd; };
    if (!sites && files_.profiles.empty() && !ranges.empty() && std::ranges::none_of(ranges, is_open))
      sites = std::ranges::max(ranges, {}, &WrittenRange::last).last;
    const std::size_t most_sites = kMaxFileBytes / 3 / std::max<std::size_t>(data_.alignment.taxa.size(), 1);
    if (sites ? *sites < 1 || *sites > most_sites : files_.profiles.empty()) {
      std::string cause = "the number of sites is not known";
      if (sites) cause = fmt::format("{} is not from 1 to {}, the limit for this tree", *sites, most_sites);
      const Location option{"--sites"};
      faults_.push_back({option, cause, "give a number of sites with --sites, or one row for each with --profiles"});
      sites.reset();
    }
    fit_tree();
    read_tables(sites);
    if (sites) divide(ranges, {*sites, *sites * (data_.alignment.alphabet == Alphabet::kCodon ? 3 : 1)});
    throw_faults();
    if (!sites && data_.profiles.size() > most_sites) {
      throw InputError({files_.profiles.string()},
                       fmt::format("there are more than {} sites, the limit for this tree", most_sites),
                       "use fewer sites or taxa");
    }
    data_.alignment.sites = sites.value_or(data_.profiles.size());
    data_.alignment.symbols.assign(data_.alignment.taxa.size() * data_.alignment.sites, kMissing);
    return std::move(data_);
  }

  Dataset without_tree() && {
    reads_tree_ = false;
    return std::move(*this).with_alignment();
  }

  Dataset with_all_trees(std::vector<Tree>& trees) && {
    std::vector<WrittenTree> later;
    later_trees_ = &later;
    Dataset first = std::move(*this).with_alignment();
    data_ = {first.code, {.taxa = first.alignment.taxa, .symbols = {}, .ambiguities = {}}, {}};
    trees = {first.tree};
    for (WrittenTree& written : later) {
      written_ = std::move(written);
      attempt(tree_source_, [&] {
        check_tips(*tree_source_, written_);
        fit_tree();
      });
      if (tree_source_->fault_count() > 0 || !faults_.empty())
        tree_source_->fault(written_.places.back(), fmt::format("that is in tree {}", trees.size() + 1), "correct it");
      throw_faults();
      trees.push_back(data_.tree);
    }
    return first;
  }

 private:
  static std::string title_of(const Sequence& row) { return canonical_name(row.place.substr(0, kMaxNameBytes + 1)); }

  /// Null if the file cannot be read.
  Source* open(const std::filesystem::path& path) {
    try {
      return &sources_.emplace_back(path.string(), read_text_(path));
    } catch (const InputError& error) {
      faults_.insert(faults_.end(), error.faults().begin(), error.faults().end());
      return nullptr;
    }
  }

  static void attempt(const Source* source, const std::function<void()>& step) {
    if (source == nullptr) return;
    try {
      step();
    } catch (const InputError&) {
      if (source->fault_count() == 0) throw;  // Otherwise the source has kept them.
    }
  }

  void parse_tree(const NameIndex& known) {
    tree_source_ = reads_tree_ ? open(files_.tree) : nullptr;
    attempt(tree_source_, [&] {
      WrittenTree written = parse_tree_file(*tree_source_, known, later_trees_);
      check_tips(*tree_source_, written);
      written_ = std::move(written);
    });
  }

  void fit_tree() {
    if (written_.tree.nodes.empty()) return;
    const auto& taxa = data_.alignment.taxa;
    if (!taxa.empty()) match_tips(*tree_source_, written_, taxa, notices_);
    const std::vector<CalibrationEntry> labels = read_labels();
    const Tree as_written = labels.empty() ? Tree() : written_.tree;
    root_on_outgroup(written_, files_.outgroup, notices_, faults_);
    const bool labels_hold = !labels.empty() && written_.tree == as_written;
    if (!labels.empty() && !labels_hold) {
      tree_source_->fault(labels.front().place, "--outgroup moves the root, which changes what the calibrations mean",
                          "give the calibrations in a rooted tree, or in a table with --calibrations");
    }
    name_inner_nodes(written_.tree);
    const std::vector<int> classes = mark_foregrounds(written_.tree, files_.foregrounds, faults_);
    const auto matched =
        std::ranges::count_if(written_.tree.nodes, [](const Node& node) { return node.taxon != Node::kNone; });
    if (matched < 2) return;
    data_.tree = prune(*tree_source_, written_, notices_);
    check_foregrounds_remain(data_.tree, files_.foregrounds, classes, faults_);
    if (labels_hold)
      data_.calibrations = settle_calibrations(*tree_source_, labels, written_.tree, data_.tree, notices_);
  }

  std::vector<CalibrationEntry> read_labels() {
    if (files_.calibrations == kCalibrationsInTree) return take_calibration_labels(*tree_source_, written_);
    for (int node = 0; node < written_.tree.size(); ++node) {
      if (written_.tree.is_tip(node) || !is_calibration_label(written_.tree.nodes[node].name)) continue;
      notices_.emplace_back("The labels in the tree are not used as calibrations in this analysis.");
      break;
    }
    return {};
  }

  void read_tables(std::optional<std::size_t> sites) {
    const auto read = [&](const std::filesystem::path& path, const auto& parse) {
      Source* const source = path.empty() ? nullptr : open(path);
      attempt(source, [&] { parse(*source); });
    };
    read(files_.profiles, [&](Source& source) { data_.profiles = parse_profiles(source, sites, notices_); });
    read(files_.traits, [&](Source& source) { data_.traits = parse_traits(source, data_.alignment.taxa, notices_); });
    read(files_.matrix, [&](Source& source) { data_.matrix = parse_matrix(source); });
    if (files_.calibrations == kCalibrationsInTree) return;
    read(files_.calibrations,
         [&](Source& source) { data_.calibrations = parse_calibrations(source, written_.tree, data_.tree, notices_); });
  }

  std::vector<WrittenRange> read_ranges() {
    if (files_.partitions.empty()) return {};
    if (means_codon_positions(files_.partitions)) {
      partition_source_ = &sources_.emplace_back("--partitions", "");
      return codon_position_ranges();
    }
    partition_source_ = open(files_.partitions);
    std::vector<WrittenRange> ranges;
    attempt(partition_source_, [&] { ranges = parse_ranges(*partition_source_, notices_); });
    return ranges;
  }

  void divide(const std::vector<WrittenRange>& ranges, RowLength columns) {
    if (ranges.empty()) return;
    attempt(partition_source_, [&] {
      const Alphabet alphabet = data_.alignment.alphabet;
      if (means_codon_positions(files_.partitions) && alphabet != Alphabet::kNucleotide)
        partition_source_->fail({}, "only models of nucleotides have codon positions", "give a file of genes instead");
      if (means_codon_positions(files_.partitions) && columns.sites % 3 != 0) {
        partition_source_->fail({}, fmt::format("{} nucleotides are not whole codons", columns.sites),
                                "trim the alignment, or give the positions in a file");
      }
      data_.partitions = make_partitions(*partition_source_, ranges, columns);
    });
  }

  void throw_faults() {
    for (const Source& source : sources_) std::ranges::move(source.faults(), std::back_inserter(faults_));
    if (!faults_.empty()) throw InputError(std::move(faults_));
  }

  const InputFiles& files_;
  const TextReader& read_text_;
  Notices& notices_;
  std::deque<Source> sources_;
  std::vector<Fault> faults_;  ///< Those that belong to no source.
  Source* tree_source_ = nullptr;
  Source* partition_source_ = nullptr;
  bool reads_tree_ = true;
  std::vector<WrittenTree>* later_trees_ = nullptr;
  WrittenTree written_;
  Dataset data_;
};

}  // namespace

Dataset load_dataset(const InputFiles& files, Notices& notices, const TextReader& read_text) {
  return Loader(files, read_text, notices).with_alignment();
}

Dataset load_dataset(const InputFiles& files, Notices& notices) { return load_dataset(files, notices, read_text_file); }

Dataset load_alignment_alone(const InputFiles& files, Notices& notices) {
  const TextReader read_text = read_text_file;
  return Loader(files, read_text, notices).without_tree();
}

Dataset load_with_all_trees(const InputFiles& files, std::vector<Tree>& trees, Notices& notices) {
  const TextReader read_text = read_text_file;
  Notices of_each;
  Dataset data = Loader(files, read_text, of_each).with_all_trees(trees);
  for (std::string& notice : of_each) {
    if (std::ranges::count(notices, notice) == 0) notices.push_back(std::move(notice));
  }
  return data;
}

Dataset load_tree_alone(const InputFiles& files, std::optional<std::size_t> sites, Notices& notices,
                        const TextReader& read_text) {
  return Loader(files, read_text, notices).without_alignment(sites);
}

Dataset load_tree_alone(const InputFiles& files, std::optional<std::size_t> sites, Notices& notices) {
  return load_tree_alone(files, sites, notices, read_text_file);
}

}  // namespace codonbayes
