#include "sequences.hpp"
#include "words.hpp"

namespace codonbayes {
namespace {

/// HyPhy puts a tree after the last sequence, and PAML's users put notes after `//`.
std::string_view without_trailer(std::string_view letters) {
  for (std::string_view rest = letters; !rest.empty();) {
    const std::string_view line = trim(take_line(rest));
    if (line.starts_with('(') || line.starts_with("[&") || line.starts_with("//")) return {letters.data(), line.data()};
  }
  return letters;
}

}  // namespace

Sequences parse_fasta(Source& source) {
  std::string_view text = trim(source.text());
  while (text.starts_with(';')) {
    take_line(text);
    text = trim(text);
  }
  if (!text.starts_with('>')) source.fail(text, "a FASTA record must start with >", "put >NAME above the sequence");

  Sequences sequences;
  while (!text.empty()) {
    const std::string_view title = trim(take_line(text).substr(1));
    std::string_view words = title;
    // A > needs no line end before it, since files that lack their last one get joined.
    const std::string_view letters = text.substr(0, text.find('>'));
    text.remove_prefix(letters.size());
    sequences.add(source, take_word(words), title).append(text.empty() ? without_trailer(letters) : letters);
  }
  return sequences;
}

}  // namespace codonbayes
