#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

#include "codonbayes/data/text.hpp"
#include "codonbayes/numeric/parallel.hpp"
#include "estimate.hpp"
#include "predicted_tables.hpp"
#include "site_tables.hpp"

namespace codonbayes {
namespace {

struct CheckName {
  const char* name;
  const char* meaning;
};

constexpr std::array<CheckName, 5> kChecks{{
    {"diversity", "the mean number of amino acids at a site"},
    {"gc3", "the share of G and C at third positions"},
    {"gc3_spread", "the standard deviation of GC3 across taxa"},
    {"composition_mean", "the mean distance of a taxon's amino-acid composition from that of all"},
    {"composition_max", "the largest distance of a taxon's amino-acid composition from that of all"},
}};

/// What is checked of an alignment, at the cells where the observed one has an unambiguous codon.
struct CheckedValues {
  CheckedValues() = default;
  CheckedValues(std::span<const Symbol> symbols, const Dataset& observed);

  std::array<double, kChecks.size()> overall{};
  std::vector<std::uint8_t> diversity;  ///< By site.
  // By taxon; NaN for one without data.
  std::vector<double> gc3;
  std::vector<double> composition;  ///< The sum of the squared differences of its frequencies from those of all.
};

struct Composition {
  void add(int codon, double count, const GeneticCode& code) {
    amino_acids[code.amino_acid(codon)] += count;
    gc3 += kNucleotideLetters[codon & 3] == 'C' || kNucleotideLetters[codon & 3] == 'G' ? count : 0;
    codons += count;
  }
  [[nodiscard]] double distance_from(const Composition& other) const {
    double sum = 0;
    for (int a = 0; a < kAminoAcids; ++a)
      sum += std::pow(amino_acids[a] / codons - other.amino_acids[a] / other.codons, 2);
    return sum;
  }

  std::array<double, kAminoAcids> amino_acids{};
  double gc3 = 0;
  double codons = 0;
};

Estimate over_known(std::vector<double> values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  return estimate_from(std::move(values));
}

CheckedValues::CheckedValues(std::span<const Symbol> symbols, const Dataset& observed) {
  const Alignment& alignment = observed.alignment;
  std::vector<std::uint32_t> seen(alignment.sites);
  std::vector<Composition> taxa(alignment.taxa.size());
  Composition all;
  for (std::size_t taxon = 0; taxon < taxa.size(); ++taxon) {
    std::array<int, kCodons> counts{};
    for (std::size_t site = 0; site < alignment.sites; ++site) {
      if (alignment.at(taxon, site) >= kMissing) continue;
      const Symbol codon = symbols[taxon * alignment.sites + site];
      ++counts[codon];
      seen[site] |= 1U << observed.code.amino_acid(codon);
    }
    for (int codon = 0; codon < kCodons; ++codon) {
      if (counts[codon] == 0) continue;
      taxa[taxon].add(codon, counts[codon], observed.code);
      all.add(codon, counts[codon], observed.code);
    }
  }
  for (const std::uint32_t set : seen) diversity.push_back(static_cast<std::uint8_t>(std::popcount(set)));
  double farthest = NAN;
  for (const Composition& taxon : taxa) {
    gc3.push_back(taxon.gc3 / taxon.codons);
    composition.push_back(taxon.distance_from(all));
    farthest = std::fmax(farthest, composition.back());
  }
  const auto with_data = static_cast<double>(std::ssize(seen) - std::ranges::count(seen, 0U));
  overall = {std::accumulate(diversity.begin(), diversity.end(), 0.0) / with_data, all.gc3 / all.codons,
             over_known(gc3).sd, over_known(composition).mean, farthest};
}

/// An observed value among those of the replicates.
struct Check {
  template <typename ValueOf>
  Check(const CheckedValues& data, std::span<const CheckedValues> replicates, const ValueOf& value_of)
      : observed(value_of(data)) {
    std::vector<double> values;
    for (const CheckedValues& replicate : replicates) {
      values.push_back(value_of(replicate));
      p += values.back() == observed ? 0.5 : static_cast<double>(values.back() > observed);
    }
    p = std::isnan(observed) ? NAN : p / static_cast<double>(values.size());
    predicted = estimate_from(std::move(values));
  }

  [[nodiscard]] std::string cells() const {
    return fmt::format("\t{}{}\t{}", rounded(observed), interval_cells(predicted), rounded(p));
  }

  double observed;
  Estimate predicted{};
  double p = 0;  ///< The share of the replicates that are above it, with half of the ties.
};

std::string check_headings(const std::string& name) {
  return fmt::format("\t{0}{1}\t{0}_p", name, headings_of(name + "_predicted", Cells::kEstimates));
}

}  // namespace

Files check_tables(const Predicting& from, std::string& findings) {
  const CheckedValues data(from.data.alignment.symbols, from.data);
  std::vector<CheckedValues> replicates(from.states.size());
  parallel_for(replicates.size(), [&](std::size_t at) {
    replicates[at] = {from.predictor.replicate(from.states[at]), from.data};
  });

  std::string overall = "check\tobserved" + headings_of("predicted", Cells::kEstimates) + "\tp\tz\tfits\tmeaning\n";
  std::vector<const char*> names;
  std::vector<const char*> failed;
  for (std::size_t one = 0; one < kChecks.size(); ++one) {
    const Check check(data, replicates, [&](const CheckedValues& values) { return values.overall[one]; });
    // Each of the five may fail by chance once in a hundred times. A few replicates cannot show that by their ranks
    // alone.
    constexpr double kLeastTail = 0.005;
    constexpr double kLeastZ = 2.576;
    const double z = (check.observed - check.predicted.mean) / check.predicted.sd;
    const bool fails = std::min(check.p, 1 - check.p) <= kLeastTail && std::abs(z) > kLeastZ;
    const char* fits = std::isnan(check.predicted.sd) ? "NA" : fails ? "no" : "yes";
    overall +=
        fmt::format("{}{}\t{}\t{}\t{}\n", kChecks[one].name, check.cells(), rounded(z), fits, kChecks[one].meaning);
    names.push_back(kChecks[one].name);
    if (fails) failed.push_back(kChecks[one].meaning);
  }
  if (!failed.empty()) {
    findings += fmt::format("The model fails {} of {} predictive checks. It does not reproduce {}.\n", failed.size(),
                            kChecks.size(), fmt::join(failed, ", nor "));
  }

  std::string each = fmt::format("chain\tdraw\t{}\n", fmt::join(names, "\t"));
  for (std::size_t at = 0; at < replicates.size(); ++at) {
    each += fmt::format("{}\t{}", from.states[at].key.chain + 1, from.states[at].draw() + 1);
    for (const double value : replicates[at].overall) each += '\t' + rounded(value);
    each += '\n';
  }
  std::string taxa = "taxon" + check_headings("gc3") + check_headings("composition") + '\n';
  for (std::size_t taxon = 0; taxon < data.gc3.size(); ++taxon) {
    taxa += tsv_cell(from.data.alignment.taxa[taxon]);
    for (const auto member : {&CheckedValues::gc3, &CheckedValues::composition})
      taxa += Check(data, replicates, [&](const CheckedValues& values) { return (values.*member)[taxon]; }).cells();
    taxa += '\n';
  }
  const auto of_site = [&](std::size_t site) {
    return Check(data, replicates, [&](const CheckedValues& values) { return values.diversity[site]; }).cells();
  };
  const auto sites =
      site_rows(from.schema().dimension("site"), from.options.reference, check_headings("diversity"), of_site);
  return {{"checks.tsv", overall},
          {"check_replicates.tsv", each},
          {"site_checks.tsv", table_of(sites)},
          {"taxon_checks.tsv", taxa}};
}

}  // namespace codonbayes
