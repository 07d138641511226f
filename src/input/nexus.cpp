#include "nexus.hpp"

#include <fmt/core.h>

#include <map>
#include <optional>

#include "letters.hpp"
#include "names.hpp"
#include "words.hpp"

namespace codonbayes {
namespace {

constexpr std::string_view kSignature = "#nexus";

bool at_command_end(Scanner& scanner) { return scanner.peek() == ';' || scanner.peek() == Scanner::kEnd; }

/// What DIMENSIONS and FORMAT declare, in lower case. A key without a value is "yes".
class Declarations {
 public:
  void read(Scanner& scanner) {
    while (!at_command_end(scanner)) {
      const std::string key = to_lower(scanner.word(";=").written);
      const std::string value = scanner.accept('=') ? to_lower(scanner.word(";").text()) : "yes";
      if (const auto known = values_.find(key); known != values_.end()) known->second = value;
    }
  }

  [[nodiscard]] std::optional<std::size_t> count(const std::string& key) const { return parse_count(values_.at(key)); }
  [[nodiscard]] char letter(const std::string& key) const {
    return values_.at(key).size() == 1 ? values_.at(key)[0] : '\0';
  }
  [[nodiscard]] bool is_on(const std::string& key) const { return !values_.at(key).empty() && values_.at(key) != "no"; }
  [[nodiscard]] bool is_protein() const { return values_.at("datatype") == "protein"; }

 private:
  std::map<std::string, std::string> values_ = {{"ntax", ""},      {"nchar", ""},     {"gap", ""},
                                                {"missing", ""},   {"matchchar", ""}, {"interleave", ""},
                                                {"transpose", ""}, {"nolabels", ""},  {"datatype", ""}};
};

/// Reads a run of letters, or one set such as `{AG}` or `(A,G)`, which becomes its IUPAC letter, or in a protein X.
std::string_view read_letters(Scanner& scanner, bool protein) {
  const std::string_view rest = scanner.rest();
  if (!rest.starts_with('{') && !rest.starts_with('(')) return scanner.word(";{(").written;
  if (const std::size_t end = protein ? rest.find_first_of("});") : 0;
      end > 0 && end < rest.size() && rest[end] != ';') {
    scanner.move_to(rest.substr(end + 1));
    return "X";
  }
  const std::size_t close = rest.find_first_not_of("ACGTUacgtu, ", 1);
  unsigned set = 0;
  for (const char letter : rest.substr(0, close)) set |= kAlphabet[letter] <= kAnyNucleotide ? kAlphabet[letter] : 0U;
  if (set == 0 || close == std::string_view::npos || (rest[close] != '}' && rest[close] != ')')) {
    scanner.source().fail(rest, "this is not a set of nucleotides", "write it as in {AG}, or as one IUPAC letter");
  }
  scanner.move_to(rest.substr(close + 1));
  return kIupacLetters.substr(set, 1);
}

void read_interleaved(Scanner& scanner, Sequences& sequences) {
  NameIndex rows;
  while (!at_command_end(scanner)) {
    const Word name = scanner.word(";");
    const auto [row, is_new] = rows.emplace(canonical_name(name.text()), static_cast<int>(sequences.rows.size()));
    if (is_new) sequences.add(scanner.source(), row->first, name.written);
    while (!at_command_end(scanner) && !scanner.at_line_start())
      sequences.rows[row->second].append(read_letters(scanner, sequences.protein));
  }
}

void read_sequential(Scanner& scanner, Sequences& sequences, std::size_t length) {
  while (!at_command_end(scanner)) {
    const Word name = scanner.word(";");
    Sequence& row = sequences.add(scanner.source(), name.text(), name.written);
    while (!at_command_end(scanner) && row.length < length) {
      if (scanner.at_line_start() && row.length > 0) {  // After a short row comes a name, with letters beside it.
        Scanner ahead = scanner;
        const Word word = ahead.word(";{(");
        const bool alone = ahead.at_line_start() || at_command_end(ahead);
        if (!alone && (word.quoted || 4 * count_invalid(word.written, sequences.protein) > word.written.size())) break;
      }
      row.append(read_letters(scanner, sequences.protein));
    }
  }
}

Sequences read_matrix(Scanner& scanner, const Declarations& declared) {
  Source& source = scanner.source();
  const std::string_view start = scanner.rest();
  const auto length = declared.count("nchar");
  if (!length) source.fail(start, "the matrix has no NCHAR", "declare it above, as in DIMENSIONS NTAX=7 NCHAR=90;");
  if (declared.is_on("transpose") || declared.is_on("nolabels")) {
    source.fail(start, "a matrix with TRANSPOSE or NOLABELS is not read",
                "export it with one named row for each taxon");
  }

  Sequences sequences{.match = declared.letter("matchchar"),
                      .gap = declared.letter("gap"),
                      .unknown = declared.letter("missing"),
                      .protein = declared.is_protein()};
  if (declared.is_on("interleave")) {
    read_interleaved(scanner, sequences);
  } else {
    read_sequential(scanner, sequences, *length);
  }

  for (const Sequence& row : sequences.rows) {
    if (row.length == *length) continue;
    source.fail(row.place,
                fmt::format("NCHAR is {}, but {} has {} {}", *length, shown(row.name), row.length,
                            sequences.protein ? "amino acids" : "nucleotides"),
                "correct NCHAR or the row; quote a name with spaces, give no two rows one name, and declare INTERLEAVE "
                "if the matrix is in blocks");
  }
  if (const auto taxa = declared.count("ntax"); taxa && *taxa != sequences.rows.size()) {
    source.fault(start, fmt::format("NTAX is {}, but the matrix holds {} sequences", *taxa, sequences.rows.size()),
                 "correct NTAX, or restore the rows that are lacking");
  }
  return sequences;
}

}  // namespace

bool is_nexus(const Source& source) { return to_lower(trim(source.text()).substr(0, kSignature.size())) == kSignature; }

void for_each_command(Source& source,
                      const std::function<void(const std::string&, const std::string&, Scanner&)>& read) {
  Scanner scanner(source);
  scanner.move_to(trim(source.text()).substr(kSignature.size()));
  std::string block;
  while (scanner.peek() != Scanner::kEnd) {
    const std::string command = to_lower(scanner.word(";").written);
    if (command == "begin") {
      block = to_lower(scanner.word(";").written);
    } else if (command == "end" || command == "endblock") {
      block.clear();
    } else {
      read(block, command, scanner);
    }
    while (!at_command_end(scanner)) {
      if (scanner.word(";=,(").written.empty()) scanner.accept(scanner.peek());
    }
    scanner.accept(';');
  }
}

Sequences parse_nexus_sequences(Source& source) {
  Declarations declared;
  std::optional<Sequences> sequences;
  for_each_command(source, [&](const std::string& block, const std::string& command, Scanner& scanner) {
    if (block != "data" && block != "characters") return;
    if (command == "dimensions" || command == "format") declared.read(scanner);
    if (command != "matrix") return;
    if (sequences) source.fail(scanner.rest(), "a second matrix starts here", "keep one alignment in the file");
    sequences = read_matrix(scanner, declared);
  });
  if (!sequences)
    source.fail({}, "this NEXUS file has no MATRIX in a DATA or CHARACTERS block",
                "give a file that holds the alignment");
  return std::move(*sequences);
}

}  // namespace codonbayes
