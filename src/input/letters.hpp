#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "codonbayes/data/genetic_code.hpp"
#include "words.hpp"

namespace codonbayes {

/// What a letter of a sequence means: from 1 to 15 a set of nucleotides, as in `kIupacLetters`, or one of these.
enum Meaning : std::uint8_t { kGap = 0, kAnyNucleotide = 15, kInvalid, kMatch, kBlank };

struct LetterTable {
  std::array<std::uint8_t, 256> meanings{};

  [[nodiscard]] constexpr std::uint8_t operator[](char letter) const {
    return meanings[static_cast<unsigned char>(letter)];
  }
  constexpr void define(char letter, std::size_t meaning) {
    const char lower = to_lower(letter);
    meanings[static_cast<unsigned char>(lower)] = static_cast<std::uint8_t>(meaning);
    if (lower >= 'a' && lower <= 'z') meanings[lower - 'a' + 'A'] = static_cast<std::uint8_t>(meaning);
  }
};

inline constexpr LetterTable kAlphabet = [] {
  LetterTable alphabet;
  alphabet.meanings.fill(kInvalid);
  for (char blank = 0; blank <= ' '; ++blank) alphabet.define(blank, kBlank);
  for (std::size_t set = 0; set < kIupacLetters.size(); ++set) alphabet.define(kIupacLetters[set], set);
  alphabet.define('U', kIupacLetters.find('T'));
  for (const char letter : {'?', 'X'}) alphabet.define(letter, kAnyNucleotide);
  for (const char letter : {'~', '!'}) alphabet.define(letter, kGap);
  alphabet.define('.', kMatch);
  return alphabet;
}();

[[nodiscard]] inline std::size_t count_letters(std::string_view text) {
  return std::ranges::count_if(text, [](char c) { return !is_space(c); });
}

/// The letters that no nucleotide has or, for a protein, no amino acid.
[[nodiscard]] inline std::size_t count_invalid(std::string_view letters, bool protein = false) {
  return std::ranges::count_if(letters, [protein](char letter) {
    return kAlphabet[letter] == kInvalid && !(protein && (letter == '*' || to_upper(letter) != to_lower(letter)));
  });
}

}  // namespace codonbayes
