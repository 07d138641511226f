#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace codonbayes {

inline constexpr std::string_view kNucleotideLetters = "ACGT";
/// The IUPAC letter of each set of nucleotides, with bits 1, 2, 4 and 8 for A, C, G and T.
inline constexpr std::string_view kIupacLetters = "-ACMGRSVTWYHKDBN";
inline constexpr std::string_view kAminoAcidLetters = "ACDEFGHIKLMNPQRSTVWY";
inline constexpr int kNucleotides = 4;
inline constexpr int kAminoAcids = 20;
/// A codon is 16 * first + 4 * second + third, in the order ACGT. Stops keep their places.
inline constexpr int kCodons = 64;

/// Bit c is set if codon c is in the set.
using CodonSet = std::uint64_t;

[[nodiscard]] std::string codon_letters(int codon);

class GeneticCode {
 public:
  static constexpr int kStop = -1;

  /// The standard code.
  GeneticCode();
  [[nodiscard]] static std::optional<GeneticCode> from_ncbi(int number);
  [[nodiscard]] static std::vector<GeneticCode> all();

  [[nodiscard]] int number() const { return number_; }
  [[nodiscard]] std::string_view name() const { return name_; }
  /// A position in `kAminoAcidLetters`, or `kStop`.
  [[nodiscard]] int amino_acid(int codon) const { return amino_acid_[codon]; }
  [[nodiscard]] bool is_stop(int codon) const { return amino_acid_[codon] == kStop; }
  [[nodiscard]] CodonSet sense_codons() const;
  bool operator==(const GeneticCode&) const = default;

 private:
  GeneticCode(int number, std::string_view name, std::string_view amino_acids);

  int number_;
  std::string_view name_;
  std::array<std::int8_t, kCodons> amino_acid_{};
};

}  // namespace codonbayes
