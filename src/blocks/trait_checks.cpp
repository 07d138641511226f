#include "trait_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "codonbayes/core/error.hpp"

namespace codonbayes {
namespace {

double dot(const std::vector<double>& first, const std::vector<double>& second) {
  return std::inner_product(first.begin(), first.end(), second.begin(), 0.0);
}

/// Whether, on the taxa that have all these traits, the last is a linear function of the others, with a taxon to spare.
bool last_is_determined(const std::vector<const Trait*>& traits) {
  constexpr double kLeastResidualShare = 1e-8;  // Of the variance; a copy in other units differs by rounding.
  std::vector<std::vector<double>> columns(traits.size() + 1);
  for (std::size_t taxon = 0; taxon < traits[0]->values.size(); ++taxon) {
    if (std::ranges::any_of(traits, [&](const Trait* trait) { return std::isnan(trait->values[taxon]); })) continue;
    columns[0].push_back(1);
    for (std::size_t i = 0; i < traits.size(); ++i) columns[i + 1].push_back(traits[i]->values[taxon]);
  }
  if (columns[0].size() <= traits.size()) return false;
  if (traits.size() == 1) return std::ranges::count(columns[1], columns[1][0]) == std::ssize(columns[1]);

  double variance = 0;
  for (std::size_t i = 0; i + 1 < columns.size(); ++i) {  // Gram and Schmidt.
    const double norm = dot(columns[i], columns[i]);
    for (std::size_t later = i + 1; later < columns.size() && norm > 0; ++later) {
      const double slope = dot(columns[i], columns[later]) / norm;
      for (std::size_t taxon = 0; taxon < columns[i].size(); ++taxon)
        columns[later][taxon] -= slope * columns[i][taxon];
    }
    if (i == 0) variance = dot(columns.back(), columns.back());
  }
  return dot(columns.back(), columns.back()) < kLeastResidualShare * variance;
}

[[noreturn]] void refuse(const Trait& trait, const std::string& why) {
  throw InputError({"--traits"}, fmt::format("'{}' {}", trait.name, why), "remove that column");
}

}  // namespace

void require_informative_traits(std::span<const Trait> traits, bool raw) {
  std::vector<const Trait*> so_far;
  std::vector<std::string> names;
  for (const Trait& trait : traits) {
    const auto values = std::ranges::count_if(trait.values, [](double value) { return !std::isnan(value); });
    if (values == 1 && !raw) refuse(trait, "has a value for only one taxon");
    if (last_is_determined({&trait}))
      refuse(trait, "has the same value in every taxon, so its changes have no variance");
    for (const Trait* earlier : so_far) {
      if (last_is_determined({earlier, &trait})) refuse(trait, fmt::format("is '{}' in other units", earlier->name));
    }
    so_far.push_back(&trait);
    if (last_is_determined(so_far))
      refuse(trait, fmt::format("is a linear function of '{}'", fmt::join(names, "', '")));
    names.push_back(trait.name);
  }
}

}  // namespace codonbayes
