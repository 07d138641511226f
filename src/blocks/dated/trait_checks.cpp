#include "trait_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <vector>

#include "codonbayes/core/error.hpp"
#include "codonbayes/numeric/dot.hpp"

namespace codonbayes {
namespace {

/// Whether, on the taxa that have all these traits, the last is a linear function of the others, on more distinct
/// points than could be so by chance.
bool last_is_determined(const std::vector<const Trait*>& traits) {
  constexpr double kLeastResidual = 1e-4;  // Of the typical spread; a copy in other units differs by rounding.
  std::set<std::vector<double>> points;
  for (std::size_t taxon = 0; taxon < traits[0]->values.size(); ++taxon) {
    std::vector<double> point{1};
    for (const Trait* trait : traits) point.push_back(trait->values[taxon]);
    if (std::ranges::none_of(point, [](double value) { return std::isnan(value); })) points.insert(point);
  }
  if (points.size() < traits.size() + 2) return false;
  std::vector<std::vector<double>> columns(traits.size() + 1);
  for (const std::vector<double>& point : points) {
    for (std::size_t i = 0; i < point.size(); ++i) columns[i].push_back(point[i]);
  }
  // Between quartiles, so that one giant among the taxa does not set the scale.
  std::vector<double> sorted = columns.back();
  std::ranges::sort(sorted);
  const double spread = sorted[sorted.size() - 1 - sorted.size() / 4] - sorted[sorted.size() / 4];

  for (std::size_t i = 0; i + 1 < columns.size(); ++i) {  // Gram and Schmidt.
    const double norm = dot(columns[i], columns[i]);
    for (std::size_t later = i + 1; later < columns.size() && norm > 0; ++later) {
      const double slope = dot(columns[i], columns[later]) / norm;
      for (std::size_t point = 0; point < points.size(); ++point) columns[later][point] -= slope * columns[i][point];
    }
  }
  return std::ranges::all_of(columns.back(),
                             [&](double residual) { return std::abs(residual) < kLeastResidual * spread; });
}

[[noreturn]] void refuse(const Trait& trait, const std::string& why) {
  throw InputError({"--traits"}, fmt::format("'{}' {}", trait.name, why), "remove that column");
}

}  // namespace

void require_informative_traits(std::span<const Trait> traits, bool raw) {
  std::vector<const Trait*> so_far;
  std::vector<std::string> names;
  for (const Trait& trait : traits) {
    std::vector<double> values = trait.values;
    std::erase_if(values, [](double value) { return std::isnan(value); });
    if (values.size() == 1 && !raw) refuse(trait, "has a value for only one taxon");
    if (values.size() > 1 && std::ranges::count(values, values[0]) == std::ssize(values)) {
      refuse(trait, "has the same value in every taxon, so its changes have no variance");
    }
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
