#include "residues.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <span>

#include "codonbayes/data/alphabet.hpp"
#include "codons.hpp"
#include "sequence_checks.hpp"

namespace codonbayes {
namespace {

class ResidueEncoder {
 public:
  ResidueEncoder(Source& source, Alphabet alphabet, const LetterTable& letters, std::size_t sites)
      : source_(source), letters_(letters) {
    alignment_.alphabet = alphabet;
    alignment_.sites = sites;
    symbol_of_.fill(kUnseen);
  }

  /// Appends a row of the alignment's length.
  void encode(const Sequence& row) {
    const std::size_t taxon = alignment_.symbols.size() / alignment_.sites;
    std::vector<std::size_t> stops;
    std::size_t site = 0;
    bool refused = false;
    for (const std::string_view piece : row.pieces) {
      for (const char letter : piece) {
        Symbol& known = symbol_of_[static_cast<unsigned char>(letter)];
        if (known == kUnseen) known = classify(letter);
        Symbol symbol = known;
        if (symbol == kSkipped) continue;
        if (symbol == kAsFirst) symbol = taxon > 0 ? alignment_.at(0, site) : kNoLetter;
        if (symbol == kNoLetter && !std::exchange(refused, true)) refuse_letter(row, site);
        if (symbol == kStopMark) stops.push_back(site);
        if (symbol == kOpen) alignment_.unknown.emplace_back(taxon, site);
        alignment_.symbols.push_back(symbol >= kOpen ? kMissing : symbol);
        ++site;
      }
    }
    while (site > 0 && alignment_.at(taxon, site - 1) == kMissing) --site;
    if (site == 0) without_data_.push_back(row.name);
    if (!stops.empty() && stops.back() >= site) {
      last_column_has_stop_ |= stops.back() + 1 == alignment_.sites;
      stops.pop_back();
    }
    if (!stops.empty()) inner_stops_.emplace_back(&row, stops.front());
  }

  Alignment finish(std::vector<std::string> taxa, bool mask_stops, Notices& notices) && {
    alignment_.taxa = std::move(taxa);
    std::vector<std::string> masked;
    for (const auto& [row, site] : inner_stops_) {
      if (mask_stops) {
        masked.push_back(row->name);
      } else {
        source_.fault(row->place_of(site), fmt::format("site {} of {} is *, a stop", site + 1, shown(row->name)),
                      "check the translation, or treat stops as missing with --mask-stops");
      }
    }
    if (source_.fault_count() > 0) return std::move(alignment_);
    if (!masked.empty()) notices.push_back(fmt::format("Treated as missing: the inner stops of {}.", listed(masked)));
    if (!without_data_.empty()) {
      notices.push_back(
          fmt::format("Every site is missing in {}, which adds nothing to the likelihood.", listed(without_data_)));
    }
    if (last_column_has_stop_) drop_empty_last_column(notices);
    return std::move(alignment_);
  }

 private:
  static constexpr Symbol kUnseen = std::numeric_limits<Symbol>::max();
  static constexpr Symbol kSkipped = kUnseen - 1;
  static constexpr Symbol kAsFirst = kUnseen - 2;
  static constexpr Symbol kNoLetter = kUnseen - 3;
  static constexpr Symbol kStopMark = kUnseen - 4;
  static constexpr Symbol kOpen = kUnseen - 5;  ///< Any state.

  [[nodiscard]] bool is_protein() const { return alignment_.alphabet == Alphabet::kAminoAcid; }

  Symbol classify(char letter) {
    const std::uint8_t meaning = letters_[letter];
    if (meaning == kBlank) return kSkipped;
    if (meaning == kMatch) return kAsFirst;
    // Concatenations fill whole genes with ?, which would make `unknown` far larger than the alignment.
    if (meaning == kGap || letter == '?') return kMissing;
    const CodonSet amino_acids = is_protein() ? amino_acids_of(to_upper(letter)) : 0;
    if (amino_acids != 0) return amino_acids == amino_acids_of('X') ? kOpen : symbol_for(amino_acids, alignment_);
    if (meaning == kAnyNucleotide) return kOpen;
    if (is_protein() && letter == '*') return kStopMark;
    return meaning == kInvalid ? kNoLetter : symbol_for(meaning, alignment_);
  }

  void refuse_letter(const Sequence& row, std::size_t site) {
    report_letter(source_, row, site, fmt::format("site {}", site + 1), alignment_.alphabet);
  }

  void drop_empty_last_column(Notices& notices) {
    const std::size_t kept = alignment_.sites - 1;
    for (std::size_t taxon = 0; taxon < alignment_.taxa.size(); ++taxon) {
      if (kept == 0 || alignment_.at(taxon, kept) != kMissing) return;
    }
    std::vector<std::size_t> sites(kept);
    std::iota(sites.begin(), sites.end(), 0);
    alignment_.symbols = select_sites(alignment_, sites).symbols;
    alignment_.sites = kept;
    std::erase_if(alignment_.unknown, [&](const auto& one) { return one.second == kept; });
    notices.push_back(fmt::format("Site {}, the last, holds only stops and gaps and was dropped.", kept + 1));
  }

  Source& source_;
  LetterTable letters_;
  std::array<Symbol, 256> symbol_of_{};
  Alignment alignment_;
  std::vector<std::pair<const Sequence*, std::size_t>> inner_stops_;  ///< The first of each row.
  std::vector<std::string> without_data_;
  bool last_column_has_stop_ = false;
};

}  // namespace

Alignment encode_residues(Source& source, const Sequences& sequences, Alphabet alphabet, bool mask_stops,
                          Notices& notices) {
  const std::size_t length = check_sequences(source, sequences, alphabet);
  ResidueEncoder encoder(source, alphabet, choose_alphabet(sequences, notices), length);
  std::vector<std::string> taxa;
  for (const Sequence& row : sequences.rows) {
    if (row.length == length && length > 0) encoder.encode(row);
    taxa.push_back(row.name);
  }
  return std::move(encoder).finish(std::move(taxa), mask_stops, notices);
}

Alignment encode_as(std::optional<Alphabet> wanted, Source& source, const Sequences& sequences, const GeneticCode& code,
                    bool mask_stops, Notices& notices) {
  const bool protein = looks_like_protein(sequences);
  const Alphabet alphabet = wanted.value_or(protein ? Alphabet::kAminoAcid : Alphabet::kNucleotide);
  if (protein && alphabet != Alphabet::kAminoAcid) {
    source.fail({}, fmt::format("these are amino-acid sequences, and {} models need nucleotides", site_noun(alphabet)),
                alphabet == Alphabet::kCodon ? "align the coding sequences codon by codon, as PAL2NAL and MACSE do, or "
                                               "choose a model of amino acids, such as lg"
                                             : "choose a model of amino acids, such as lg, or --model auto");
  }
  if (alphabet == Alphabet::kCodon) return encode_codons(source, sequences, code, mask_stops, notices);
  if (alphabet == Alphabet::kNucleotide || protein || !looks_like_dna(sequences))
    return encode_residues(source, sequences, alphabet, mask_stops, notices);

  Alignment codons = encode_codons(source, sequences, code, mask_stops, notices);
  if (source.fault_count() > 0) {
    source.fault({}, "these are nucleotides, which a model of amino acids has to translate",
                 "give coding sequences or proteins, or choose a model of nucleotides, such as gtr");
    return codons;
  }
  notices.push_back(fmt::format("The sequences were translated by the {} genetic code.", code.name()));
  return translated(codons, code);
}

}  // namespace codonbayes
