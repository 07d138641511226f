#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "table.hpp"
#include "tables.hpp"
#include "words.hpp"

namespace codonbayes {
namespace {

using ProfileColumns = std::array<std::size_t, kAminoAcids>;

/// `A`, `Ala`, or phydms's `PI_A`.
std::array<std::string, 3> amino_acid_keys(std::size_t amino_acid) {
  constexpr std::string_view kThreeLetters = "alacysaspglupheglyhisilelysleumetasnproglnargserthrvaltrptyr";
  const std::string letter(1, to_lower(kAminoAcidLetters[amino_acid]));
  return {letter, "pi" + letter, std::string(kThreeLetters.substr(3 * amino_acid, 3))};
}

bool names_amino_acids(const Row& row) {
  static const std::vector<std::string> all_keys = [] {
    std::vector<std::string> keys;
    for (std::size_t amino_acid = 0; amino_acid < kAminoAcids; ++amino_acid)
      std::ranges::copy(amino_acid_keys(amino_acid), std::back_inserter(keys));
    return keys;
  }();
  const auto is_amino_acid = [](const Cell& cell) {
    return std::ranges::count(all_keys, column_key(cell.text)) > 0 && !is_number(cell.text);
  };
  return std::ranges::count_if(row, is_amino_acid) >= kAminoAcids / 2;
}

ProfileColumns find_profile_columns(Source& source, const Table& table) {
  ProfileColumns columns{};
  std::vector<std::string> lacking;
  for (std::size_t amino_acid = 0; amino_acid < kAminoAcids; ++amino_acid) {
    const auto column = table.column(amino_acid_keys(amino_acid));
    if (!column) lacking.emplace_back(1, kAminoAcidLetters[amino_acid]);
    columns[amino_acid] = column.value_or(0);
  }
  if (!lacking.empty())
    source.fail(table.header().front().place, "there is no column for " + listed(lacking),
                "give a column for each of the 20 amino acids");
  return columns;
}

/// Returns the number of values raised. One at the floor stays as given even if rounding left the sum above 1.
std::size_t normalise(Profile& profile) {
  const auto sum = [&] { return std::accumulate(profile.begin(), profile.end(), 0.0); };
  const double given = sum();
  std::size_t raised = 0;
  for (double& value : profile) {
    const bool too_small = value < kProfileFloor && value / given < kProfileFloor;
    value = too_small ? kProfileFloor : value / given;
    raised += too_small ? 1 : 0;
  }
  const double total = sum();
  for (double& value : profile) value /= total;
  return raised;
}

std::optional<Profile> read_values(Source& source, const Table& table, const ProfileColumns& columns, const Row& row,
                                   const std::string& site) {
  constexpr double kLargest = 1e9;
  const std::size_t faults_before = source.fault_count();
  Profile profile{};
  for (std::size_t amino_acid = 0; amino_acid < kAminoAcids; ++amino_acid) {
    const double value = table.number(row, columns[amino_acid], site).value_or(0);
    profile[amino_acid] = value;
    if (value >= 0 && value <= kLargest) continue;
    const Cell cell = Table::cell(row, columns[amino_acid]);
    source.fault(cell.place,
                 fmt::format("the preference for {} at {} is {}", kAminoAcidLetters[amino_acid], site,
                             std::isnan(value) ? "missing" : cell.text),
                 fmt::format("give each amino acid a value from 0 to {:g}, not a logarithm", kLargest));
  }
  if (source.fault_count() > faults_before) return std::nullopt;
  if (std::ranges::max(profile) > 0) return profile;
  source.fault(row.front().place, "every preference at " + site + " is 0",
               "give equal values for a site that was not measured");
  return std::nullopt;
}

}  // namespace

std::vector<Profile> parse_profiles(Source& source, std::optional<std::size_t> sites, Notices& notices) {
  const Table table(source, Table::first_row(names_amino_acids),
                    "the columns site A C D E F G H I K L M N P Q R S T V W Y", notices);
  const ProfileColumns columns = find_profile_columns(source, table);
  const auto site_column = table.column(std::array<std::string, 3>{"site", "position", "pos"});
  const std::size_t rows = table.rows().size();
  if (sites && rows != *sites) {
    source.fault({}, fmt::format("there are profiles for {}, but the alignment has {}", counted(rows, "site"), *sites),
                 "give one row for each codon of the alignment, without a terminal stop");
  }

  const std::size_t last = std::max(rows, sites.value_or(0));
  std::vector<Profile> profiles(rows);
  std::vector<bool> seen(last);
  std::size_t raised = 0;
  for (std::size_t i = 0; i < rows; ++i) {
    const Row& row = table.rows()[i];
    if (!table.fits(row)) continue;
    const auto number = site_column ? table.number(row, *site_column, "this row") : static_cast<double>(i + 1);
    if (!number) continue;
    if (!(*number >= 1 && *number <= static_cast<double>(last)) || *number != std::floor(*number)) {
      source.fault(row.front().place, fmt::format("site {} is not one of 1 to {}", *number, last),
                   "number the sites from 1, as the alignment's codons are");
      continue;
    }
    const auto site = static_cast<std::size_t>(*number) - 1;
    if (seen[site])
      source.fault(row.front().place, fmt::format("duplicate row for site {}", site + 1), "keep one row for each site");
    seen[site] = true;
    auto profile = read_values(source, table, columns, row, fmt::format("site {}", site + 1));
    if (!profile || site >= rows) continue;
    raised += normalise(*profile);
    profiles[site] = *profile;
  }
  if (raised > 0)
    notices.push_back(
        fmt::format("Raised {} of the profiles to the floor of {:g}.", counted(raised, "value"), kProfileFloor));
  return profiles;
}

}  // namespace codonbayes
