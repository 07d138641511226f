#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "partitions.hpp"
#include "source.hpp"

namespace codonbayes {

/// A sequence as it lies in its file. The letters are not copied, which saves memory and locates each of them.
struct Sequence {
  std::string name;
  std::string_view place;                     ///< The name as written; in FASTA, with its description.
  std::vector<std::string_view> pieces = {};  ///< They may hold white space.
  std::size_t length = 0;

  void append(std::string_view letters);
  [[nodiscard]] std::string_view place_of(std::size_t letter) const;
};

/// What the readers of all alignment formats give. They know nothing of codons.
struct Sequences {
  std::vector<Sequence> rows = {};
  /// Letters that the format gives a meaning, or 0. `match` stands for the first sequence's letter.
  char match = 0;
  char gap = 0;
  char unknown = 0;
  bool protein = false;                  ///< The file says so.
  std::vector<WrittenRange> genes = {};  ///< PAML's option G.
  bool genes_split_codons = false;       ///< They are then for models of nucleotides alone.

  /// Adds a row, within the limits.
  Sequence& add(Source& source, std::string_view name, std::string_view place);
};

/// Tells the format by the content.
[[nodiscard]] Sequences parse_sequences(Source& source);

[[nodiscard]] Sequences parse_fasta(Source& source);
[[nodiscard]] Sequences parse_clustal(Source& source);
[[nodiscard]] Sequences parse_phylip(Source& source);

/// The letters of a line, trimmed and without the running count that may follow them.
[[nodiscard]] std::string_view without_count(std::string_view letters);

}  // namespace codonbayes
