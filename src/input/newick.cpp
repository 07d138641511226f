#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>

#include "tree_parser.hpp"
#include "words.hpp"

namespace codonbayes {
namespace {

constexpr std::string_view kEndsLabel = "(),:;]";
constexpr std::string_view kEndsNumber = "(),:;]#${";

/// A node's marks as written, in lower case: digits, or a word of HyPhy's.
struct Marks {
  std::string branch;
  std::string clade;
};

/// Where a `#1`, a `$1` or a `{Foreground}` starts at the end of a bare word.
std::size_t find_mark(std::string_view word) {
  const std::size_t brace = word.find('{');
  const std::size_t digits = word.substr(0, brace).find_last_not_of("0123456789#$");
  return std::min(brace, word.find_first_of("#$", digits + 1));
}

class NewickParser {
 public:
  NewickParser(Scanner& scanner, const NameIndex& known)
      : scanner_(scanner), source_(scanner.source()), known_(known) {}

  WrittenTree parse() && {
    int open = Node::kNone;
    std::size_t tips = 0;
    do {
      while (scanner_.accept('(')) open = add_node(open);
      source_.fail_if_over(++tips, kMaxTaxa, "tips in the tree", scanner_.rest());
      read_label(add_node(open), true);
      while (open != Node::kNone && scanner_.accept(')')) {
        read_label(open, false);
        open = nodes()[open].parent;
      }
    } while (open != Node::kNone && scanner_.accept(','));
    check_end(open);
    check_lengths();
    resolve_marks();
    return std::move(written_);
  }

 private:
  std::vector<Node>& nodes() { return written_.tree.nodes; }

  int add_node(int parent) {
    source_.fail_if_over(nodes().size() + 1, kMaxNodes, "nodes or nested parentheses in the tree", scanner_.rest());
    nodes().push_back({.parent = parent});
    written_.places.push_back(scanner_.rest());
    marks_.emplace_back();
    return written_.tree.size() - 1;
  }

  [[nodiscard]] bool is_known(std::string_view label) const { return known_.contains(canonical_name(label)); }

  void read_label(int node, bool is_tip) {
    written_.places[node] = scanner_.rest();
    std::string name;
    // Bare words on one line are one name, as in (Homo sapiens,Pan troglodytes).
    do {
      const Word word = scanner_.word(kEndsLabel);
      source_.fail_if_over(name.size() + word.written.size() / 2, kMaxNameBytes, "bytes in a name", word.written);
      std::string text = word.text();
      const std::size_t mark = is_known(name + text) ? std::string::npos : find_mark(text);
      if (mark != std::string::npos && !word.quoted) {
        scanner_.move_to(word.written.substr(mark));
        name += text.substr(0, mark);
        break;
      }
      // Tree editors put a mark inside the quotes.
      if (mark != std::string::npos && parse_count(text.substr(mark + 1)) &&
          (is_tip ? is_known(name + text.substr(0, mark)) : trim(text.substr(0, mark)).empty())) {
        set_mark(node, text[mark], text.substr(mark + 1), word.written);
        text.resize(mark);
      }
      name += text + ' ';
      if (word.written.empty()) break;
    } while (!scanner_.at_line_start());
    nodes()[node].name = canonical_name(name);
    check_name(source_, nodes()[node].name, written_.places[node]);

    read_marks(node);
    if (scanner_.accept(':')) read_length(node);
    read_marks(node);
  }

  void read_length(int node) {
    const std::string_view text = scanner_.word(kEndsNumber).written;
    const auto length = parse_real(text);
    if (length && std::isfinite(*length)) {
      nodes()[node].length = length;
    } else {
      source_.fault(text, "the branch length " + shown(text) + " is not a number",
                    "write it as in 0.15 or 1.5e-1, or put the name that holds a colon in single quotes");
    }
  }

  void read_marks(int node) {
    for (char sign = scanner_.peek(); sign == '#' || sign == '$' || sign == '{'; sign = scanner_.peek()) {
      const std::string_view place = scanner_.rest();
      scanner_.accept(sign);
      if (sign == '{') {
        const std::size_t close = place.find_first_of("}(),;");
        if (close == std::string_view::npos || place[close] != '}')
          source_.fail(place, "this { is never closed", "write a mark as in {Foreground}");
        scanner_.move_to(place.substr(close + 1));
        set_mark(node, sign, to_lower(canonical_name(place.substr(1, close - 1))), place);
      } else if (const std::string_view number = scanner_.word(kEndsNumber).written; parse_count(number)) {
        set_mark(node, sign, std::string(number), place);
      } else {
        source_.fault(place, fmt::format("{} is not a mark", shown(sign + std::string(number))),
                      "write a whole number, as in #1 or $1");
      }
    }
  }

  void set_mark(int node, char sign, std::string mark, std::string_view place) {
    std::string& slot = sign == '$' ? marks_[node].clade : marks_[node].branch;
    if (!slot.empty() && slot != mark) source_.fault(place, "this branch has two different marks", "keep one");
    source_.fail_if_over(parse_count(mark).value_or(0), kMaxMark, "classes of branches", place);
    slot = std::move(mark);
  }

  void check_end(int open) {
    const char next = scanner_.peek();
    const std::string_view rest = scanner_.rest();
    const bool ends = next == ';' || next == Scanner::kEnd;
    if (ends && open != Node::kNone) {
      source_.fail(rest, "the tree ends with a parenthesis still open",
                   "add the missing ), or check that the file is whole");
    }
    if (open == Node::kNone && (next == ')' || next == ',')) {
      source_.fail(rest, fmt::format("the parentheses of the tree have all closed before this '{}'", next),
                   "add the missing (, or remove a )");
    }
    if (ends || (open == Node::kNone && scanner_.at_line_start())) return;
    source_.fail(rest, "a comma or a parenthesis is lacking before " + shown(rest.substr(0, 20)),
                 "add it, or put the name that holds ( ) [ ] : ; or a comma in single quotes");
  }

  void check_lengths() {
    const auto tips = spanning_tips(written_.tree);
    for (int node = 1; node < written_.tree.size(); ++node) {
      const double length = nodes()[node].length.value_or(0);
      if (length >= 0) continue;
      source_.fault(written_.places[node],
                    fmt::format("the branch to {} has the negative length {}",
                                node_in_words(written_.tree, node, tips[node]), length),
                    "set it to 0, or remove all lengths");
    }
  }

  /// Words get the classes after the numbered ones, in an order that does not depend on how the tree is rotated.
  void number_named_marks() {
    std::set<std::pair<bool, std::string>> words;
    std::size_t highest = 0;
    for (const auto& [branch, clade] : marks_) {
      highest = std::max({highest, parse_count(branch).value_or(0), parse_count(clade).value_or(0)});
      if (!branch.empty() && !parse_count(branch))
        words.emplace(branch != "foreground" && branch != "test" && branch != "fg", branch);
    }
    for (const auto& [is_other, word] : words) {
      written_.named_marks[word] = word == "background" || word == "bg" ? 0 : static_cast<int>(++highest);
    }
    source_.fail_if_over(highest, kMaxMark, "classes of branches");
  }

  /// As in PAML, the innermost `$` holds for a branch unless it has a `#`.
  void resolve_marks() {
    number_named_marks();
    const auto class_of = [&](const std::string& mark, int otherwise) {
      if (mark.empty()) return otherwise;
      const auto number = parse_count(mark);
      return number ? static_cast<int>(*number) : written_.named_marks.at(mark);
    };
    std::vector<int> of_clade(marks_.size());
    for (int node = 0; node < written_.tree.size(); ++node) {
      of_clade[node] = class_of(marks_[node].clade, node == 0 ? 0 : of_clade[nodes()[node].parent]);
      nodes()[node].mark = class_of(marks_[node].branch, of_clade[node]);
    }
  }

  Scanner& scanner_;
  Source& source_;
  const NameIndex& known_;
  WrittenTree written_;
  std::vector<Marks> marks_;
};

}  // namespace

WrittenTree scan_newick(Scanner& scanner, const NameIndex& known) { return NewickParser(scanner, known).parse(); }

std::string node_in_words(const Tree& tree, int node, std::pair<int, int> tips) {
  if (tree.is_tip(node)) return shown(tree.nodes[node].name);
  return fmt::format("the ancestor of {} and {}", shown(tree.nodes[tips.first].name),
                     shown(tree.nodes[tips.second].name));
}

}  // namespace codonbayes
