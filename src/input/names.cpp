#include "names.hpp"

#include <algorithm>
#include <array>
#include <boost/locale/utf.hpp>
#include <numeric>

#include "codonbayes/data/text.hpp"
#include "words.hpp"

namespace codonbayes {
namespace {

bool is_utf8(std::string_view text) {
  namespace utf = boost::locale::utf;
  for (const auto* next = text.begin(); next != text.end();) {
    if (!utf::is_valid_codepoint(utf::utf_traits<char>::decode(next, text.end()))) return false;
  }
  return true;
}

/// Levenshtein's distance if it is below `enough`, and otherwise at least that.
std::size_t edit_distance(std::string_view a, std::string_view b, std::size_t enough) {
  const auto same = [](char x, char y) { return to_lower(x) == to_lower(y); };
  while (!a.empty() && !b.empty() && same(a.front(), b.front())) a.remove_prefix(1), b.remove_prefix(1);
  while (!a.empty() && !b.empty() && same(a.back(), b.back())) a.remove_suffix(1), b.remove_suffix(1);
  if (a.size() < b.size()) std::swap(a, b);

  constexpr std::size_t kLongestCompared = 48;  // Keeps a search of 100,000 long names quick.
  if (a.size() - b.size() >= enough || b.size() > kLongestCompared) return a.size();
  std::array<std::size_t, kLongestCompared + 1> row{};
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    std::size_t least = row[0];
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (same(letter, b[j - 1]) ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
      least = std::min(least, row[j]);
    }
    if (least >= enough) return least;
  }
  return row[b.size()];
}

}  // namespace

NameIndex index_names(std::span<const std::string> names) {
  NameIndex index;
  for (std::size_t i = 0; i < names.size(); ++i) index.emplace(names[i], static_cast<int>(i));
  return index;
}

std::string tidy(std::string_view text) {
  std::string plain(trim(text));
  std::ranges::replace_if(plain, is_space, ' ');
  return plain;
}

std::string canonical_name(std::string_view written) { return with_underscores(tidy(written)); }

void check_name(Source& source, std::string_view name, std::string_view place) {
  source.fail_if_over(name.size(), kMaxNameBytes, "bytes in a name", place);
  if (!is_utf8(name)) source.fault(place, "the name " + shown(name) + " is not UTF-8 text", "save the file as UTF-8");
}

const std::string* nearest_name(std::string_view name, std::span<const std::string> candidates, std::size_t max_edits) {
  const std::string* nearest = nullptr;
  std::size_t fewest = max_edits + 1;
  for (const std::string& candidate : candidates) {
    if (const std::size_t edits = edit_distance(name, candidate, fewest); edits < fewest) {
      fewest = edits;
      nearest = &candidate;
    }
  }
  return nearest;
}

std::string suggestion(const Source& source, std::string_view name, std::span<const std::string> candidates) {
  return source.is_full() ? std::string() : suggestion(name, candidates);
}

std::string suggestion(std::string_view name, std::span<const std::string> candidates) {
  const std::string* nearest =
      nearest_name(name, candidates, candidates.size() == 1 ? kMaxNameBytes : 2 * name.size() / 3);
  return nearest == nullptr ? std::string() : "; the nearest name is " + shown(*nearest);
}

}  // namespace codonbayes
