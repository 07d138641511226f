#include "codons.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <set>
#include <span>
#include <utility>

#include "codonbayes/data/alphabet.hpp"
#include "letters.hpp"
#include "sequence_checks.hpp"

namespace codonbayes {
namespace {

/// Three meanings of four bits each.
using Triplet = unsigned;
constexpr Triplet kTriplets = 1U << 12;

Triplet triplet_at(const std::uint8_t* meanings) { return meanings[0] << 8U | meanings[1] << 4U | meanings[2]; }

std::string spell(Triplet triplet) {
  return {kIupacLetters[triplet >> 8], kIupacLetters[triplet >> 4 & 15], kIupacLetters[triplet & 15]};
}

/// Empty if there is a gap.
CodonSet compatible_codons(Triplet triplet) {
  CodonSet codons = 0;
  for (unsigned codon = 0; codon < kCodons; ++codon) {
    const Triplet own = 256U << (codon >> 4) | 16U << (codon >> 2 & 3) | 1U << (codon & 3);
    if ((triplet & own) == own) codons |= CodonSet{1} << codon;
  }
  return codons;
}

/// Fewer stops than one in this many codons can pass for sequencing errors.
constexpr std::size_t kCodonsPerIsolatedStop = 5000;
/// Fewer than one in this many are no sign of another genetic code, which would use the codon all over.
constexpr std::size_t kCodonsPerTellingStop = 1000;

/// The inner stops of one sequence.
struct InnerStops {
  const Sequence* row;
  std::size_t first_site;
  Triplet first;
  std::size_t count;
};

/// Codons that were made missing for one reason.
struct Masked {
  std::size_t codons = 0;
  std::vector<std::string> taxa;

  void add(const Sequence& row, std::size_t count) {
    codons += count;
    if (count > 0) taxa.push_back(row.name);
  }
};

class Encoder {
 public:
  Encoder(Source& source, const GeneticCode& code, const LetterTable& alphabet)
      : source_(source), code_(code), alphabet_(alphabet) {}

  /// Loads a row's letters. An invalid one is a fault, and then stands for any nucleotide.
  void load(const Sequence& row) {
    meanings_.resize(row.length + 1);
    std::uint8_t* next = meanings_.data();
    const LetterTable alphabet = alphabet_;  // A local copy cannot alias the output.
    for (const std::string_view piece : row.pieces) {
      for (const char letter : piece) {
        const std::uint8_t meaning = alphabet[letter];
        *next = meaning;
        next += meaning == kBlank ? 0 : 1;
      }
    }
    meanings_.pop_back();

    unsigned any = 0;
    for (const std::uint8_t meaning : meanings_) any |= meaning;
    if (any > kAnyNucleotide) resolve_other_letters(row);
    if (first_.empty()) first_ = meanings_;
  }

  /// Appends the loaded row's codons.
  void encode(const Sequence& row) {
    const std::size_t sites = row.length / 3;
    const std::size_t taxon = rows_++;
    alignment_.symbols.resize(alignment_.symbols.size() + sites);
    const std::span symbols = std::span(alignment_.symbols).last(sites);
    std::vector<std::size_t> stops;
    std::size_t partial = 0;
    const std::uint8_t* meanings = meanings_.data();
    for (std::size_t site = 0; site < sites; ++site) {
      const Triplet triplet = triplet_at(meanings + 3 * site);
      Symbol symbol = symbol_of_[triplet];
      if (symbol >= kUnknown) [[unlikely]] {
        if (symbol == kUnseen) symbol = symbol_of_[triplet] = classify(triplet);
        if (symbol == kStop) stops.push_back(site);
        if (symbol == kPartGap) ++partial;
        if (symbol >= kUnknown) {
          symbol = kMissing;
          alignment_.unknown.emplace_back(taxon, site);
        }
      }
      symbols[site] = symbol;
    }
    part_gaps_.add(row, partial);

    std::size_t end = sites;
    while (end > 0 && symbols[end - 1] == kMissing) --end;
    if (end == 0) without_data_.push_back(row.name);
    if (!stops.empty() && stops.back() >= end) {
      terminal_stops_.add(row, 1);
      if (stops.back() + 1 == sites) ++stops_in_last_column_;
      // A protein has no position for the stop that ends it.
      alignment_.unknown.erase(std::ranges::lower_bound(alignment_.unknown, std::pair(taxon, stops.back())));
      stops.pop_back();
    }
    if (stops.empty()) return;
    inner_stops_.push_back({&row, stops.front(), triplet_at(meanings + 3 * stops.front()), stops.size()});
    for (const std::size_t site : stops) inner_stop_triplets_[triplet_at(meanings + 3 * site)] = true;
  }

  void reserve(std::size_t codons) { alignment_.symbols.reserve(codons); }

  Alignment finish(std::size_t sites, bool mask_stops, Notices& notices) && {
    alignment_.sites = sites;
    if (!mask_stops && stops_are_isolated()) {
      report_isolated_stops(notices);
    } else if (!mask_stops) {
      refuse_inner_stops();
    }
    Masked masked_stops;
    for (const InnerStops& stops : inner_stops_) masked_stops.add(*stops.row, mask_stops ? stops.count : 0);

    if (drop_column_of_stops()) {
      notices.push_back(fmt::format("Codon {}, the last, holds only stops and gaps and was dropped.", sites));
      if (terminal_stops_.codons == stops_in_last_column_) terminal_stops_ = {};
      if (sites == 1) source_.fault({}, "the alignment holds nothing but a stop codon", "give the coding sequences");
    }
    const auto report = [&](const Masked& masked, std::string_view reason) {
      if (masked.codons == 0) return;
      notices.push_back(fmt::format("Treated as missing: {} {}, in {}.", counted(masked.codons, "codon"), reason,
                                    listed(masked.taxa)));
    };
    report(terminal_stops_, "with a terminal stop");
    report(masked_stops, "with an inner stop");
    report(part_gaps_, "with a partial gap or a frameshift mark (!)");
    if (!without_data_.empty()) {
      notices.push_back(
          fmt::format("Every codon is missing in {}, which adds nothing to the likelihood.", listed(without_data_)));
    }
    return std::move(alignment_);
  }

 private:
  static constexpr Symbol kUnseen = std::numeric_limits<Symbol>::max();
  static constexpr Symbol kStop = kUnseen - 1;
  static constexpr Symbol kPartGap = kUnseen - 2;
  static constexpr Symbol kUnknown = kUnseen - 3;

  void resolve_other_letters(const Sequence& row) {
    for (std::size_t i = 0; i < std::min(meanings_.size(), first_.size()); ++i) {
      if (meanings_[i] == kMatch) meanings_[i] = first_[i];
    }
    const auto is_invalid = [](std::uint8_t meaning) { return meaning > kAnyNucleotide; };
    const auto position = static_cast<std::size_t>(std::ranges::find_if(meanings_, is_invalid) - meanings_.begin());
    if (position == meanings_.size()) return;

    report_letter(source_, row, position, fmt::format("codon {}", position / 3 + 1), Alphabet::kCodon);
    std::ranges::replace_if(meanings_, is_invalid, kAnyNucleotide);
  }

  Symbol classify(Triplet triplet) {
    const CodonSet compatible = compatible_codons(triplet);
    if (compatible == 0) return triplet == 0 ? kMissing : kPartGap;
    const CodonSet sense = compatible & code_.sense_codons();
    if (sense == 0) return kStop;
    if (sense == code_.sense_codons()) return kUnknown;
    return symbol_for(sense, alignment_);
  }

  /// A code under which no sequence has an inner stop. The last codon of each may be that code's own stop.
  [[nodiscard]] std::optional<GeneticCode> explaining_code() const {
    CodonSet inner = 0;
    for (Triplet triplet = 0; triplet < kTriplets; ++triplet) {
      if (inner_stop_triplets_[triplet]) inner |= compatible_codons(triplet);
    }
    for (std::size_t start = 0; start < alignment_.symbols.size(); start += alignment_.sites) {
      CodonSet previous = 0;
      for (const Symbol symbol : std::span(alignment_.symbols).subspan(start, alignment_.sites)) {
        if (symbol < kMissing) inner |= std::exchange(previous, CodonSet{1} << symbol);
      }
    }
    for (const GeneticCode& code : GeneticCode::all()) {
      // A code with no stops would explain a frameshift too.
      if (~code.sense_codons() != 0 && (inner & ~code.sense_codons()) == 0) return code;
    }
    return std::nullopt;
  }

  /// A wrong frame or a pseudogene puts several stops in a sequence, and a wrong code several in a column.
  [[nodiscard]] bool stops_are_isolated() const {
    std::set<std::size_t> columns;
    const auto is_alone = [&](const InnerStops& stops) {
      return stops.count == 1 && columns.insert(stops.first_site).second;
    };
    return inner_stops_.size() * kCodonsPerIsolatedStop <= alignment_.symbols.size() &&
           std::ranges::all_of(inner_stops_, is_alone);
  }

  void report_isolated_stops(Notices& notices) const {
    if (inner_stops_.empty()) return;
    std::vector<std::string> places;
    places.reserve(inner_stops_.size());
    for (const auto& [row, site, triplet, count] : inner_stops_) {
      places.push_back(fmt::format("codon {} of {} ({})", site + 1, shown(row->name), spell(triplet)));
    }
    notices.push_back(fmt::format("Treated as missing, as likely errors of sequencing: {}, at {}.",
                                  counted(places.size(), "isolated stop"), listed(places)));
  }

  void refuse_inner_stops() {
    std::size_t total = 0;
    for (const InnerStops& stops : inner_stops_) total += stops.count;
    const bool frequent = total * kCodonsPerTellingStop >= alignment_.symbols.size();
    std::string remedy = "check the reading frame, or treat stops as missing with --mask-stops";
    if (const auto other = frequent ? explaining_code() : std::nullopt) {
      remedy += fmt::format("; if the code is the {} one, use --genetic-code {}, which has no inner stop here",
                            other->name(), other->number());
    }
    for (const auto& [row, site, triplet, count] : inner_stops_) {
      source_.fault(row->place_of(3 * site),
                    fmt::format("codon {} of {} is {}, a stop in the {} genetic code{}", site + 1, shown(row->name),
                                spell(triplet), code_.name(),
                                count > 1 ? fmt::format(" (the first of {} in this sequence)", count) : ""),
                    remedy);
    }
  }

  bool drop_column_of_stops() {
    if (stops_in_last_column_ == 0) return false;
    auto& symbols = alignment_.symbols;
    const std::size_t rows = symbols.size() / alignment_.sites;
    const std::size_t kept = alignment_.sites - 1;
    for (std::size_t row = 0; row < rows; ++row) {
      if (alignment_.at(row, kept) != kMissing) return false;
    }
    for (std::size_t row = 1; row < rows; ++row) {
      const Symbol* const from = &alignment_.at(row, 0);
      std::copy(from, from + kept, symbols.data() + row * kept);
    }
    symbols.resize(rows * kept);
    alignment_.sites = kept;
    std::erase_if(alignment_.unknown, [&](const auto& codon) { return codon.second == kept; });
    return true;
  }

  Source& source_;
  GeneticCode code_;
  LetterTable alphabet_;
  std::vector<Symbol> symbol_of_ = std::vector<Symbol>(kTriplets, kUnseen);
  std::vector<std::uint8_t> meanings_;
  std::vector<std::uint8_t> first_;
  Alignment alignment_;
  std::size_t rows_ = 0;

  std::vector<InnerStops> inner_stops_;
  std::vector<bool> inner_stop_triplets_ = std::vector<bool>(kTriplets);
  std::size_t stops_in_last_column_ = 0;
  Masked terminal_stops_;
  Masked part_gaps_;
  std::vector<std::string> without_data_;
};

}  // namespace

Alignment encode_codons(Source& source, const Sequences& sequences, const GeneticCode& code, bool mask_stops,
                        Notices& notices) {
  const std::size_t length = check_sequences(source, sequences, Alphabet::kCodon);
  Encoder encoder(source, code, choose_alphabet(sequences, notices));
  encoder.reserve(std::ranges::count(sequences.rows, length, &Sequence::length) * (length / 3));
  for (const Sequence& row : sequences.rows) {
    encoder.load(row);
    // Stops in a sequence of the wrong length would only echo that fault.
    if (row.length == length && length % 3 == 0) encoder.encode(row);
  }
  Alignment alignment = std::move(encoder).finish(length / 3, mask_stops, notices);
  for (const Sequence& row : sequences.rows) alignment.taxa.push_back(row.name);
  return alignment;
}

}  // namespace codonbayes
