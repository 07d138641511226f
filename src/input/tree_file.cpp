#include <optional>
#include <unordered_map>
#include <utility>

#include "codonbayes/input/newick.hpp"
#include "nexus.hpp"
#include "tree_parser.hpp"
#include "words.hpp"

namespace codonbayes {
namespace {

[[noreturn]] void refuse_second_tree(Scanner& scanner) {
  scanner.source().fail(scanner.rest(), "the file holds more than one tree",
                        "keep the one to use, such as a consensus tree, or test them with fit --compare-trees");
}

void scan_later_tree(Scanner& scanner, const NameIndex& known, std::vector<WrittenTree>* later) {
  constexpr std::size_t kMostTrees = 2000;
  if (later == nullptr) refuse_second_tree(scanner);
  scanner.source().fail_if_over(later->size() + 2, kMostTrees, "trees", scanner.rest());
  later->push_back(scan_newick(scanner, known));
}

std::vector<std::string> read_words(Scanner& scanner) {
  std::vector<std::string> words;
  for (Word word = scanner.word(",;"); !word.written.empty(); word = scanner.word(",;")) {
    words.push_back(canonical_name(word.text()));
    check_name(scanner.source(), words.back(), word.written);
    scanner.source().fail_if_over(words.size(), kMaxTaxa, "taxa", word.written);
  }
  return words;
}

using Translation = std::unordered_map<std::string, std::string>;

void read_translation(Scanner& scanner, Translation& translation) {
  do {
    const std::string_view place = scanner.rest();
    const std::vector<std::string> entry = read_words(scanner);
    if (entry.empty()) continue;
    if (entry.size() != 2 || !translation.emplace(entry[0], entry[1]).second) {
      scanner.source().fail(place, "each entry of TRANSLATE must be a key of its own and a name",
                            "put commas between the entries, and a name with spaces in single quotes");
    }
    scanner.source().fail_if_over(translation.size(), kMaxNodes, "entries in TRANSLATE", place);
  } while (scanner.accept(','));
}

WrittenTree parse_nexus_tree(Source& source, const NameIndex& known, std::vector<WrittenTree>* later) {
  std::vector<std::string> labels;
  Translation translation;
  std::optional<WrittenTree> written;
  for_each_command(source, [&](const std::string& block, const std::string& command, Scanner& scanner) {
    if (block == "taxa" && command == "taxlabels") labels = read_words(scanner);
    if (block == "trees" && command == "translate") read_translation(scanner, translation);
    if (block != "trees" || (command != "tree" && command != "utree")) return;
    if (written && later == nullptr) refuse_second_tree(scanner);
    while (!scanner.word("=(;").written.empty()) {  // The tree's name.
    }
    scanner.accept('=');
    if (written) return scan_later_tree(scanner, known, later);
    written = scan_newick(scanner, known);
  });
  if (!written) source.fail({}, "this NEXUS file has no TREE in a TREES block", "give a file that holds the tree");

  const NameIndex is_label = index_names(labels);
  const auto translate = [&](Tree& tree) {
    for (int node = 0; node < tree.size(); ++node) {
      if (!tree.is_tip(node)) continue;
      std::string& name = tree.nodes[node].name;
      const std::size_t position = is_label.contains(name) ? 0 : parse_count(name).value_or(0);
      if (const auto entry = translation.find(name); entry != translation.end()) {
        name = entry->second;
      } else if (position >= 1 && position <= labels.size()) {
        name = labels[position - 1];
      }
    }
  };
  translate(written->tree);
  for (std::size_t place = 0; later != nullptr && place < later->size(); ++place) translate((*later)[place].tree);
  return std::move(*written);
}

/// Moves to the first line of `rest` that starts a tree, if there is one.
bool find_line_with_tree(Scanner& scanner, std::string_view rest) {
  while (!rest.empty()) {
    const std::string_view line = trim(take_line(rest));
    if (!line.starts_with('(') && !line.starts_with("[&")) continue;
    scanner.move_to(line);
    return true;
  }
  return false;
}

/// Passes over PAML's header (the numbers of taxa and of trees, or of trees alone), or over an alignment, and returns
/// the number of trees if it is declared.
std::optional<std::size_t> find_tree(Scanner& scanner) {
  std::optional<std::size_t> declared;
  for (int word = 0; word < 2 && is_digit(scanner.peek()); ++word) declared = parse_count(scanner.word("(").written);
  if (scanner.peek() == '(') return declared;
  if (find_line_with_tree(scanner, scanner.source().text())) return std::nullopt;
  scanner.source().fail({}, "there is no tree in the file: no line starts with a parenthesis",
                        "give a tree in Newick or NEXUS format, as in ((a,b),c);");
}

}  // namespace

WrittenTree parse_tree_file(Source& source, const NameIndex& known, std::vector<WrittenTree>* later) {
  source.fail_if_empty();
  if (is_nexus(source)) return parse_nexus_tree(source, known, later);
  Scanner scanner(source);
  const std::optional<std::size_t> declared = find_tree(scanner);
  WrittenTree written = scan_newick(scanner, known);
  for (std::size_t trees = 1; declared != trees; ++trees) {  // PAML reads no more than are declared.
    scanner.accept(';');
    if (scanner.peek() != '(' && (later == nullptr || !find_line_with_tree(scanner, scanner.rest()))) break;
    scan_later_tree(scanner, known, later);
  }
  return written;
}

Tree parse_newick(std::string_view text, std::string source) {
  Source file(std::move(source), std::string(text));
  Tree tree = parse_tree_file(file, {}).tree;
  file.throw_faults();
  int taxa = 0;
  for (int node = 0; node < tree.size(); ++node) {
    if (tree.is_tip(node)) tree.nodes[node].taxon = taxa++;
  }
  return tree;
}

}  // namespace codonbayes
