#include "codonbayes/input/matrix_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tables.hpp"
#include "words.hpp"

namespace codonbayes {
namespace {

/// That of the three-letter names.
constexpr std::string_view kPamlOrder = "ARNDCQEGHILKMFPSTWYV";
constexpr std::size_t kPairCount = kAminoAcids * (kAminoAcids - 1) / 2;
constexpr std::string_view kMatrixLayout =
    "give the 190 exchangeabilities below the diagonal, row by row, and then the 20 frequencies, in the order "
    "ARNDCQEGHILKMFPSTWYV and with decimal points";

std::size_t own_place(std::size_t in_file) { return kAminoAcidLetters.find(kPamlOrder[in_file]); }

std::size_t own_place(std::size_t row, std::size_t column) {
  const std::size_t high = std::max(own_place(row), own_place(column));
  return high * (high - 1) / 2 + std::min(own_place(row), own_place(column));
}

/// Titles come before the numbers, and notes after them.
std::vector<double> read_matrix_numbers(Source& source) {
  constexpr std::string_view kBetween = " \t\v\f,;\"";
  std::vector<double> numbers;
  std::string_view text = source.text();
  for (std::string_view line = take_line(text); !line.empty(); line = take_line(text)) {
    const std::size_t before = numbers.size();
    for (std::size_t start = 0; (start = line.find_first_not_of(kBetween)) != std::string_view::npos;) {
      const std::string_view word = line.substr(start, line.find_first_of(kBetween, start) - start);
      line.remove_prefix(start + word.size());
      const auto number = parse_real(word);
      if (!number && before == 0) numbers.clear();
      if (!number && (before == 0 || word.starts_with('#') || word.starts_with("//"))) break;
      if (!number || !(*number >= 0 && *number <= 1e12)) {
        source.fail(word, fmt::format("value {} of 210 is {}, not a number from 0 up", numbers.size() + 1, shown(word)),
                    std::string(kMatrixLayout));
      }
      numbers.push_back(*number);
      if (numbers.size() == kPairCount + kAminoAcids) return numbers;
    }
  }
  source.fail({}, fmt::format("the file holds {}, and a matrix has 210", counted(numbers.size(), "number")),
              std::string(kMatrixLayout));
}

void refuse_unreachable(Source& source, const AminoAcidMatrix& matrix) {
  std::vector<std::size_t> reached{0};
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (std::size_t other = 0; other < kAminoAcids; ++other) {
      if (std::ranges::count(reached, other) == 0 && matrix.exchangeabilities[own_place(reached[next], other)] > 0)
        reached.push_back(other);
    }
  }
  for (std::size_t other = 0; other < kAminoAcids; ++other) {
    if (std::ranges::count(reached, other) > 0) continue;
    source.fail({}, fmt::format("no path of changes leads from A to {}", kPamlOrder[other]),
                "give it a positive exchangeability with another amino acid");
  }
}

}  // namespace

AminoAcidMatrix parse_matrix(Source& source) {
  source.fail_if_empty();
  const std::vector<double> numbers = read_matrix_numbers(source);
  AminoAcidMatrix matrix{std::vector<double>(kPairCount), std::vector<double>(kAminoAcids)};
  std::size_t next = 0;
  for (std::size_t row = 0; row < kAminoAcids; ++row) {
    for (std::size_t column = 0; column < row; ++column)
      matrix.exchangeabilities[own_place(row, column)] = numbers[next++];
    matrix.frequencies[own_place(row)] = numbers[kPairCount + row];
  }
  constexpr double kRounding = 0.011;  // Of twenty values with three decimals.
  const double sum = std::accumulate(matrix.frequencies.begin(), matrix.frequencies.end(), 0.0);
  if (std::abs(sum - 1) > kRounding) {
    source.fail({}, fmt::format("values 191 to 210 are the frequencies, but sum to {:g}", sum),
                std::string(kMatrixLayout));
  }
  refuse_unreachable(source, matrix);
  return matrix;
}

std::string matrix_text(const AminoAcidMatrix& matrix) {
  std::string text;
  for (std::size_t row = 1; row < kAminoAcids; ++row) {
    for (std::size_t column = 0; column < row; ++column)
      text += fmt::format("{}{}", matrix.exchangeabilities[own_place(row, column)], column + 1 < row ? ' ' : '\n');
  }
  for (std::size_t one = 0; one < kAminoAcids; ++one)
    text += fmt::format("{}{}", one == 0 ? '\n' : ' ', matrix.frequencies[own_place(one)]);
  return text + fmt::format("\n\n{}\n", fmt::join(kPamlOrder, " "));
}

}  // namespace codonbayes
