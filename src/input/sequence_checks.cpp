#include "sequence_checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_set>

#include "names.hpp"

namespace codonbayes {
namespace {

struct LetterCounts {
  std::size_t letters = 0;
  std::size_t chosen = 0;
};

/// At the start of the alignment, without X, which fills missing genes in either alphabet.
LetterCounts sample_letters(const Sequences& sequences, std::string_view chosen) {
  constexpr std::size_t kSample = 10'000;
  LetterCounts counts;
  for (const Sequence& row : sequences.rows) {
    for (const std::string_view piece : row.pieces) {
      for (const char written : piece) {
        const char letter = to_lower(written);
        if (letter >= 'a' && letter <= 'z' && letter != 'x') ++counts.letters;
        if (chosen.find(letter) != std::string_view::npos) ++counts.chosen;
        if (counts.letters > kSample) return counts;
      }
    }
  }
  return counts;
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

bool looks_like_protein(const Sequences& sequences) {
  // These are a third of a protein, and no nucleotide's letter.
  const auto [letters, telling] = sample_letters(sequences, "efilpq");
  return sequences.protein || (telling > 2 && 8 * telling > letters);
}

bool looks_like_dna(const Sequences& sequences) {
  const auto [letters, nucleotides] = sample_letters(sequences, "acgtun");
  return letters > 0 && 4 * nucleotides >= 3 * letters;
}

void report_letter(Source& source, const Sequence& row, std::size_t position, std::string_view site,
                   Alphabet alphabet) {
  const bool protein = alphabet == Alphabet::kAminoAcid;
  const std::string_view letter = row.place_of(position);
  const auto byte = static_cast<unsigned char>(letter.front());
  std::string remedy = protein ? "use the one-letter codes, - for a gap or X for an unknown amino acid"
                               : "use A, C, G, T, U, an IUPAC letter, - for a gap or ? for an unknown nucleotide";
  if (letter == ".")
    remedy = "a dot could be a gap or the first sequence's letter; write the gap as - or the letter itself";
  source.fault(letter,
               fmt::format("{} of {} holds {}, which is not {}", site, shown(row.name),
                           byte < 0x7f ? shown(letter) : fmt::format("the byte {:#x}", byte),
                           protein ? "an amino acid" : "a nucleotide"),
               std::move(remedy));
}

std::size_t check_sequences(Source& source, const Sequences& sequences, Alphabet alphabet) {
  const bool codons = alphabet == Alphabet::kCodon;
  if (sequences.rows.size() < 2) {
    source.fail({}, "the file holds " + counted(sequences.rows.size(), "sequence"),
                "give an alignment of at least two");
  }

  const std::size_t length = commonest_length(sequences);
  if (codons && length % 3 != 0) {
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
      source.fault(
          row.place,
          fmt::format("{} has {} {}, but the alignment has {}", shown(row.name), row.length,
                      alphabet == Alphabet::kAminoAcid ? "amino acids" : "nucleotides", length),
          fmt::format("align the sequences{}, so that gaps make them equally long", codons ? " codon by codon" : ""));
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
