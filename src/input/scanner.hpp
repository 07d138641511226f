#pragma once

#include <string>
#include <string_view>

#include "source.hpp"

namespace codonbayes {

struct Word {
  std::string_view written;  ///< With its quotes. Empty if a delimiter or the end came first.
  bool quoted = false;

  [[nodiscard]] std::string text() const;
};

/// Reads the words of Newick and NEXUS, passing over white space and nested `[comments]`.
class Scanner {
 public:
  static constexpr char kEnd = '\0';

  explicit Scanner(Source& source) : source_(&source), rest_(source.text()) {}

  [[nodiscard]] Source& source() const { return *source_; }
  char peek();
  bool accept(char punctuation);
  /// Quoted, or else up to white space, a comment or one of the delimiters.
  Word word(std::string_view delimiters);
  /// Whether a line end precedes the next word.
  bool at_line_start();

  /// The text from the next word on.
  std::string_view rest();
  /// Goes on from the start of `place`.
  void move_to(std::string_view place);

 private:
  void skip_comment();

  Source* source_;
  std::string_view rest_;
  bool line_start_ = true;
};

}  // namespace codonbayes
