#include "sequence_checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_set>

#include "names.hpp"

namespace codonbayes {
namespace {

/// E, F, I, L, P and Q are a third of a protein, and no nucleotide's letter.
bool looks_like_protein(const Sequences& sequences) {
  constexpr std::size_t kSample = 10'000;
  std::size_t letters = 0;
  std::size_t telling = 0;
  for (const Sequence& row : sequences.rows) {
    for (const std::string_view piece : row.pieces) {
      if (letters > kSample) break;
      for (const char letter : to_lower(piece.substr(0, kSample))) {
        if (letter >= 'a' && letter <= 'z') ++letters;
        if (std::string_view("efilpq").find(letter) != std::string_view::npos) ++telling;
      }
    }
  }
  return telling > 2 && 8 * telling > letters;
}

std::size_t commonest_length(const Sequences& sequences) {
  std::map<std::size_t, std::size_t> votes;
  std::size_t commonest = 0;
  for (const Sequence& row : sequences.rows) {
    if (row.length > 0 && ++votes[row.length] > votes[commonest]) commonest = row.length;
  }
  return commonest;
}

bool has_dots(const Sequence& row) {
  return std::ranges::any_of(row.pieces,
                             [](std::string_view piece) { return piece.find('.') != std::string_view::npos; });
}

/// Gaps take whole codons, whereas matches are most of the letters and often part of a codon.
bool dots_are_matches(const Sequences& sequences) {
  std::size_t dots = 0;
  bool part_codon = false;
  for (const Sequence& row : sequences.rows) {
    std::size_t position = 0;
    for (const std::string_view piece : row.pieces) {
      for (const char letter : piece) {
        if (letter == '.') ++dots;
        if (!is_space(letter) && ++position % 3 == 0 && dots % 3 != 0) part_codon = true;
      }
    }
  }
  return part_codon && 2 * dots > (sequences.rows.size() - 1) * sequences.rows.front().length;
}

}  // namespace

std::size_t check_sequences(Source& source, const Sequences& sequences) {
  if (looks_like_protein(sequences)) {
    source.fail({}, "these are amino-acid sequences, and codon models need nucleotides",
                "align the coding sequences codon by codon, as PAL2NAL and MACSE do");
  }
  if (sequences.rows.size() < 2) {
    source.fail({}, "the file holds " + counted(sequences.rows.size(), "sequence"),
                "give an alignment of at least two");
  }

  const std::size_t length = commonest_length(sequences);
  if (length % 3 != 0) {
    source.fault({}, fmt::format("the alignment has {} nucleotides, which is not a multiple of 3", length),
                 "trim it to whole codons, starting at a codon's first position");
  }
  std::unordered_set<std::string_view> names;
  for (const Sequence& row : sequences.rows) {
    check_name(source, row.name, row.place);
    if (row.name.empty()) {
      source.fault(row.place, "this sequence has no name", "give it the name of its tip in the tree");
    } else if (!names.insert(row.name).second) {
      source.fault(row.place, "duplicate name " + shown(row.name),
                   "give each sequence a name of its own; in FASTA, a name ends at the first space");
    }
    if (row.length == 0) {
      source.fault(row.place, shown(row.name) + " has no sequence", "restore the sequence, or remove its name");
    } else if (row.length != length) {
      source.fault(row.place,
                   fmt::format("{} has {} nucleotides, but the alignment has {}", shown(row.name), row.length, length),
                   "align the sequences codon by codon, so that gaps make them equally long");
    }
  }
  return length;
}

LetterTable choose_alphabet(const Sequences& sequences, Notices& notices) {
  LetterTable alphabet = kAlphabet;
  alphabet.define('.', kInvalid);
  if (sequences.match != '.' && sequences.gap != '.' && sequences.unknown != '.') {
    if (has_dots(sequences.rows.front())) {
      alphabet.define('.', kGap);
      notices.emplace_back("Dots in the alignment are read as gaps, since the first sequence has them too.");
    } else if (std::ranges::any_of(sequences.rows, has_dots) && dots_are_matches(sequences)) {
      alphabet.define('.', kMatch);
      notices.emplace_back("Dots in the alignment are read as the letters of the first sequence.");
    }
  }
  if (!is_space(sequences.gap)) alphabet.define(sequences.gap, kGap);
  if (!is_space(sequences.unknown)) alphabet.define(sequences.unknown, kAnyNucleotide);
  if (!is_space(sequences.match)) alphabet.define(sequences.match, kMatch);
  return alphabet;
}

}  // namespace codonbayes
