#include "scanner.hpp"

#include <algorithm>

#include "words.hpp"

namespace codonbayes {

std::string Word::text() const {
  if (!quoted) return std::string(written);
  std::string inner;
  for (std::size_t i = 1; i + 1 < written.size(); i += written[i] == written.front() ? 2 : 1) inner += written[i];
  return inner;
}

void Scanner::skip_comment() {
  std::size_t depth = 0;
  for (std::size_t i = 0; i < rest_.size(); ++i) {
    if (rest_[i] == '[') ++depth;
    if (rest_[i] == ']' && --depth == 0) return rest_.remove_prefix(i + 1);
  }
  source_->fail(rest_, "this comment is never closed",
                "add the missing ], or put the name that holds [ in single quotes");
}

char Scanner::peek() {
  while (!rest_.empty()) {
    if (rest_.front() == '[') {
      skip_comment();
    } else if (is_space(rest_.front())) {
      line_start_ |= rest_.front() == '\n';
      rest_.remove_prefix(1);
    } else {
      return rest_.front();
    }
  }
  return kEnd;
}

bool Scanner::accept(char punctuation) {
  if (peek() != punctuation) return false;
  move_to(rest_.substr(1));
  return true;
}

Word Scanner::word(std::string_view delimiters) {
  const char first = peek();
  const bool quoted = first == '\'' || first == '"';
  std::size_t size = 0;
  if (quoted) {
    do {  // A doubled quote stands for itself.
      size = rest_.find(first, size + 1) + 1;
      if (size == 0) source_->fail(rest_, "this quote is never closed", "close it, and double a quote inside a name");
    } while (size < rest_.size() && rest_[size] == first);
  } else {
    const auto ends_word = [&](char c) { return is_space(c) || c == '[' || std::ranges::count(delimiters, c) > 0; };
    size = std::ranges::find_if(rest_, ends_word) - rest_.begin();
  }
  const Word found{rest_.substr(0, size), quoted};
  if (size > 0) move_to(rest_.substr(size));
  return found;
}

bool Scanner::at_line_start() {
  peek();
  return line_start_;
}

std::string_view Scanner::rest() {
  peek();
  return rest_;
}

void Scanner::move_to(std::string_view place) {
  rest_ = {place.data(), rest_.data() + rest_.size()};
  line_start_ = false;
}

}  // namespace codonbayes
