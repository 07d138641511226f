#include "codonbayes/parameters/fixed_by_partition.hpp"

#include <algorithm>
#include <span>

#include "codonbayes/data/alphabet.hpp"

namespace codonbayes {
namespace {

/// How many values a partition takes. It is 0 where that depends on the model, so that they cannot be dealt out.
std::size_t values_in_partition(const std::string& name, Alphabet alphabet) {
  if (name.ends_with("frequencies")) return alphabet == Alphabet::kCodon ? 0 : state_count(alphabet);
  return name == "exchangeabilities" ? 0 : 1;
}

}  // namespace

std::vector<Arrays> fixed_by_partition(const Arrays& fixed, const Dataset& data) {
  if (data.partitions.size() < 2) return {fixed};
  std::vector<std::string> suffixes;
  for (const Partition& partition : data.partitions)
    std::ranges::replace(suffixes.emplace_back('[' + partition.name + ']'), '-', '_');  // As `--set` leaves them.
  std::vector<Arrays> parts(suffixes.size());
  for (const auto& [name, values] : fixed) {
    const auto own = std::ranges::find_if(suffixes, [&given = name](const auto& one) { return given.ends_with(one); });
    if (own != suffixes.end()) {
      parts[own - suffixes.begin()][name.substr(0, name.size() - own->size())] = values;
      continue;
    }
    const std::size_t width = values_in_partition(name, data.alignment.alphabet);
    for (std::size_t part = 0; part < parts.size(); ++part) {
      std::span<const double> row = values;
      if (values.size() == width * parts.size()) row = row.subspan(part * width, width);
      parts[part].try_emplace(name, row.begin(), row.end());
    }
  }
  return parts;
}

}  // namespace codonbayes
