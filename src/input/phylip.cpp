// Nothing in a PHYLIP file says how its names end or whether it is interleaved. So it is read in every layout, and the
// one that fits the header's counts is kept.
#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "letters.hpp"
#include "names.hpp"
#include "sequence_checks.hpp"
#include "sequences.hpp"
#include "words.hpp"

namespace codonbayes {
namespace {

enum class NameEnd : std::uint8_t { kAnySpace, kTwoSpaces, kTenCharacters };

struct Header {
  std::string_view line;
  std::size_t taxa;
  std::size_t length;
  bool has_genes;
  bool by_codon_position;  ///< PAML's option GC.
  bool protein = false;    ///< How it is being read.

  [[nodiscard]] std::string_view letters() const { return protein ? "amino acids" : "nucleotides"; }
};

struct Misfit {
  std::string_view place;
  std::string cause;
};

struct Reading {
  Sequences sequences = {.match = '.'};
  std::optional<Misfit> misfit = {};
  std::size_t agreeing = 0;  ///< Sequences of one length: the more, the likelier that this is the layout meant.
  std::size_t invalid_letters = 0;
  bool tied = false;  ///< Another layout fits as well, and gives other sequences.
};

Header parse_header(Source& source, std::string_view line) {
  std::string_view words = line;
  const auto taxa = parse_count(take_word(words));
  const auto length = parse_count(take_word(words));
  if (!taxa || !length || *taxa == 0 || *length == 0) {
    source.fail(line, "a PHYLIP file must start with its numbers of sequences and of nucleotides",
                "write them as in '7 90'");
  }
  source.fail_if_over(*taxa, kMaxTaxa, "sequences", line);
  const std::string options = to_lower(trim(words));
  if (options.starts_with('p')) {
    source.fail(words, "PAML's option " + shown(trim(words)) + " (site patterns) is not read",
                "write out the plain sequences");
  }
  return {line, *taxa, *length,
          options.find('g') != std::string::npos && options.find_first_not_of("gis \t") == std::string::npos,
          options.find('c') != std::string::npos && options.find_first_not_of("gcis \t") == std::string::npos};
}

/// PAML's option G: `G 3` and then the genes' lengths on that line, or each site's gene on the lines below.
std::vector<WrittenRange> take_genes(Source& source, const Header& header, std::string_view& body) {
  const std::string_view line = trim(take_line(body));
  const auto refuse = [&] {
    source.fail(line, "option G in the header needs a line here that divides the sites into genes",
                "write their number and lengths, as in 'G 2 300 150', or remove the G");
  };
  std::string_view words = line.substr(line.empty() ? 0 : 1);
  const std::size_t count = parse_count(take_word(words)).value_or(0);
  if (count == 0 || to_lower(line.front()) != 'g') refuse();
  source.fail_if_over(count, kMaxPartitions, "genes", line);
  std::vector<WrittenRange> ranges;
  const auto add = [&](std::size_t gene, std::size_t sites) {
    if (gene < 1 || gene > count || sites < 1 || sites > header.length) refuse();
    const std::size_t done = ranges.empty() ? 0 : ranges.back().last;
    ranges.push_back({fmt::format("gene{}", gene), done + 1, done + sites, 1, line});
    source.fail_if_over(ranges.size(), kMaxTableRows, "ranges", line);
  };
  if (!trim(words).empty()) {
    for (std::size_t gene = 1; gene <= count; ++gene) add(gene, parse_count(take_word(words)).value_or(0));
    return ranges;
  }
  for (std::string_view rest = body; ranges.size() < header.length; body = rest) {
    std::string_view marks = take_line(rest);
    if (marks.empty() || marks.find_first_not_of("0123456789 \t") != std::string_view::npos) break;
    for (std::string_view word = take_word(marks); !word.empty(); word = take_word(marks)) {
      const std::size_t width = count < 10 ? 1 : word.size();
      for (; !word.empty(); word.remove_prefix(width)) add(parse_count(word.substr(0, width)).value_or(0), 1);
    }
  }
  if (ranges.empty()) refuse();
  return ranges;
}

/// The name, and what follows it on its line.
std::pair<std::string_view, std::string_view> split_name(std::string_view line, NameEnd end) {
  if (end != NameEnd::kTenCharacters) line = trim(line);
  std::size_t size = 10;
  if (end == NameEnd::kAnySpace) size = std::ranges::find_if(line, is_space) - line.begin();
  if (end == NameEnd::kTwoSpaces) size = std::min(line.find("  "), line.find('\t'));
  size = std::min(size, line.size());
  return {trim(line.substr(0, size)), line.substr(size)};
}

class LayoutReader {
 public:
  LayoutReader(Header header, std::string_view body, NameEnd name_end)
      : header_(header), rest_(body), name_end_(name_end) {}

  Reading sequential() && {
    auto& rows = reading_.sequences.rows;
    while (!reading_.misfit && start_row()) {
      const bool full = fill_row(rows.back());
      const bool undeclared = rows.size() > header_.taxa;
      if (full && (!undeclared || invalid_in(rows.back()) == 0)) {
        ++reading_.agreeing;
      } else if (undeclared) {  // Notes follow the last sequence.
        reading_.invalid_letters -= invalid_in(rows.back());
        rest_ = {rows.back().place.data(), rest_.data() + rest_.size()};
        rows.pop_back();
        break;
      } else {
        reject_length(rows.back());
      }
    }
    return finish();
  }

  Reading interleaved() && {
    auto& rows = reading_.sequences.rows;
    while (rows.size() < header_.taxa && start_row()) {
    }
    if (rows.size() < header_.taxa) return finish();
    while (rows.back().length < header_.length && !trim(rest_).empty()) {
      for (Sequence& row : rows) append(row, next_letters(row));
    }
    for (const Sequence& row : rows) {
      if (row.length != header_.length) reject_length(row);
    }
    if (reading_.invalid_letters == 0) {
      reading_.agreeing = std::ranges::count(rows, rows.front().length, &Sequence::length) - 1;
    }
    return finish();
  }

 private:
  [[nodiscard]] std::size_t invalid_in(const Sequence& row) const {
    std::size_t count = 0;
    for (const std::string_view piece : row.pieces) count += count_invalid(piece, header_.protein);
    return count;
  }

  void append(Sequence& row, std::string_view letters) {
    letters = without_count(letters);
    row.append(letters);
    reading_.invalid_letters += count_invalid(letters, header_.protein);
  }

  bool start_row() {
    if (reading_.sequences.rows.size() > kMaxTaxa) return false;
    std::string_view line = take_line(rest_);
    if (trim(line) == ">") line = take_line(rest_);  // PAML allows it above a name.
    if (line.empty()) return false;
    const auto [name, letters] = split_name(line, name_end_);
    // One byte over the limit is enough to refuse the name, if this layout is kept.
    append(reading_.sequences.rows.emplace_back(Sequence{canonical_name(name.substr(0, kMaxNameBytes + 1)), name}),
           letters);
    return true;
  }

  bool fill_row(Sequence& row) {
    while (row.length < header_.length) {
      const std::string_view line = without_count(take_line(rest_));
      // A line that is too long and is not all nucleotides starts the next sequence.
      if (line.empty() || (row.length + count_letters(line) > header_.length && count_invalid(line) > 0)) return false;
      append(row, line);
    }
    return row.length == header_.length;
  }

  /// A line of a later block. PAML puts a position above each block, and some programs repeat the names.
  std::string_view next_letters(const Sequence& row) {
    std::string_view line = trim(take_line(rest_));
    if (parse_count(line)) line = trim(take_line(rest_));
    const bool named =
        line.starts_with(row.place) && line.size() > row.place.size() && is_space(line[row.place.size()]);
    return named && (header_.protein || count_invalid(row.place) > 0) ? line.substr(row.place.size()) : line;
  }

  void reject(std::string_view place, std::string cause) {
    if (!reading_.misfit) reading_.misfit = {place, std::move(cause)};
  }

  void reject_length(const Sequence& row) {
    if (reading_.misfit) return;
    reject(row.place, fmt::format("the header declares {} {}, but {} has {}", header_.length, header_.letters(),
                                  shown(row.name), row.length));
  }

  /// Notes may follow the sequences, but data must not be left unread.
  void check_trailer() {
    const std::string_view line = trim(take_line(rest_));
    std::string_view words = line;
    const auto first_number = parse_count(take_word(words));
    if (first_number && parse_count(take_word(words)) && !trim(rest_).starts_with('(')) {
      return reject(line, "a second alignment starts here, and only one is read from a file");
    }
    constexpr std::size_t kLongerThanAWord = 12;
    const auto is_letters = [&](std::string_view text) {
      const std::string_view letters = header_.protein ? "ACDEFGHIKLMNPQRSTVWYX-?. \t" : "ACGTUNacgtun-?. \t";
      return text.find_first_of(header_.protein ? kAminoAcidLetters : "ACGTacgt") != std::string_view::npos &&
             text.find_first_not_of(letters) == std::string_view::npos;
    };
    const auto is_row = [&](std::string_view text) { return text.size() >= kLongerThanAWord && is_letters(text); };
    const std::string_view next = without_count(take_line(rest_));
    if (is_letters(without_count(line)) || is_row(without_count(split_name(line, name_end_).second)) || is_row(next) ||
        (first_number && is_letters(next))) {
      reject(line, fmt::format("sequence data go on past the {} sequences of {} {} that the header declares",
                               header_.taxa, header_.length, header_.letters()));
    }
  }

  Reading finish() {
    if (const std::size_t found = reading_.sequences.rows.size(); found != header_.taxa) {
      reject(header_.line, fmt::format("the header declares {} sequences, but the file holds {}", header_.taxa, found));
    }
    check_trailer();
    return std::move(reading_);
  }

  Header header_;
  std::string_view rest_;
  NameEnd name_end_;
  Reading reading_;
};

bool fits_better(const Reading& a, const Reading& b) {
  if (a.misfit.has_value() != b.misfit.has_value()) return !a.misfit;
  return a.misfit ? a.agreeing > b.agreeing : a.invalid_letters < b.invalid_letters;
}

bool same_rows(const Reading& a, const Reading& b) {
  return std::ranges::equal(a.sequences.rows, b.sequences.rows, [](const Sequence& x, const Sequence& y) {
    return x.name == y.name && x.pieces == y.pieces;
  });
}

Reading best_reading(const Header& header, std::string_view body) {
  Reading best = {.misfit = Misfit{}};
  bool first = true;
  for (const NameEnd end : {NameEnd::kAnySpace, NameEnd::kTwoSpaces, NameEnd::kTenCharacters}) {
    for (const bool interleaved : {false, true}) {
      LayoutReader reader(header, body, end);
      Reading reading = interleaved ? std::move(reader).interleaved() : std::move(reader).sequential();
      if (std::exchange(first, false) || fits_better(reading, best)) {
        best = std::move(reading);
      } else if (!reading.misfit && !fits_better(best, reading) && !same_rows(reading, best)) {
        best.tied = true;
      }
    }
  }
  return best;
}

}  // namespace

Sequences parse_phylip(Source& source) {
  std::string_view body = source.text();
  Header header = parse_header(source, take_line(body));
  std::vector<WrittenRange> genes = header.has_genes ? take_genes(source, header, body) : std::vector<WrittenRange>();
  Reading best = best_reading(header, body);
  if (looks_like_protein(best.sequences)) {
    header.protein = true;
    best = best_reading(header, body);
  }
  if (best.misfit) {
    source.fail(best.misfit->place, best.misfit->cause,
                "make the header's two numbers agree with the sequences, and keep one alignment in the file");
  }
  if (best.tied) {
    source.fail(header.line,
                fmt::format("the file reads differently in two PHYLIP layouts, because its names look like {}",
                            header.letters()),
                "put each sequence on one line, two spaces after its name, or export the alignment as FASTA");
  }
  best.sequences.genes = header.by_codon_position ? codon_position_ranges() : std::move(genes);
  best.sequences.genes_split_codons = header.by_codon_position;
  return std::move(best.sequences);
}

}  // namespace codonbayes
