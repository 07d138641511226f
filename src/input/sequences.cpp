#include "sequences.hpp"

#include "letters.hpp"
#include "names.hpp"
#include "nexus.hpp"
#include "words.hpp"

namespace codonbayes {

void Sequence::append(std::string_view letters) {
  if (letters.empty()) return;
  pieces.push_back(letters);
  length += count_letters(letters);
}

std::string_view Sequence::place_of(std::size_t letter) const {
  for (const std::string_view piece : pieces) {
    for (std::size_t i = 0; i < piece.size(); ++i) {
      if (!is_space(piece[i]) && letter-- == 0) return piece.substr(i, 1);
    }
  }
  return place;
}

Sequence& Sequences::add(Source& source, std::string_view name, std::string_view place) {
  source.fail_if_over(rows.size() + 1, kMaxTaxa, "sequences", place);
  source.fail_if_over(name.size(), kMaxNameBytes, "bytes in a name", place);
  return rows.emplace_back(Sequence{canonical_name(name), place});
}

std::string_view without_count(std::string_view letters) {
  letters = trim(letters);
  const std::size_t last = letters.find_last_not_of("0123456789");
  return last != std::string_view::npos && is_space(letters[last]) ? trim(letters.substr(0, last)) : letters;
}

Sequences parse_sequences(Source& source) {
  source.fail_if_empty();
  std::string_view text = source.text();
  const std::string_view first_line = trim(take_line(text));
  const std::string start = to_lower(first_line.substr(0, 100));
  if (start.starts_with('>') || start.starts_with(';')) return parse_fasta(source);
  if (is_nexus(source)) return parse_nexus_sequences(source);
  if (is_digit(start.front())) return parse_phylip(source);
  // MUSCLE, PROBCONS and Kalign write Clustal's format under their own names.
  if (start.starts_with("clustal") || start.find("multiple sequence alignment") != std::string::npos) {
    return parse_clustal(source);
  }
  source.fail(
      first_line,
      "the file starts with " + shown(first_line.substr(0, 30)) + ", which is not FASTA, PHYLIP, NEXUS or Clustal",
      start.starts_with('(') ? "this looks like a tree; give the alignment first and the tree second"
                             : "remove any text above the alignment, or export it as FASTA");
}

}  // namespace codonbayes
