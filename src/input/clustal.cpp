#include <utility>

#include "names.hpp"
#include "sequences.hpp"
#include "words.hpp"

namespace codonbayes {

Sequences parse_clustal(Source& source) {
  std::string_view text = source.text();
  take_line(text);
  Sequences sequences;
  NameIndex rows;
  NameIndex blocks;  // The last block that had each name.
  int block = 0;
  const char* previous_end = nullptr;
  for (std::string_view line = take_line(text); !line.empty(); line = take_line(text)) {
    if (line.find_first_not_of(" \t*:.") == std::string_view::npos) continue;  // Marks of conservation.
    if (line.data() != previous_end) ++block;
    previous_end = text.data();

    const std::string_view written = take_word(line);
    const auto [row, is_new] = rows.emplace(written, static_cast<int>(sequences.rows.size()));
    if (is_new) sequences.add(source, written, written);
    if (std::exchange(blocks[row->first], block) == block) {
      source.fail(written, "duplicate name " + shown(written) + " in one block",
                  "give each sequence a name of its own");
    }
    sequences.rows[row->second].append(without_count(line));
  }
  return sequences;
}

}  // namespace codonbayes
