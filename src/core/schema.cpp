#include "codonbayes/core/schema.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace codonbayes {

const Dimension& Schema::dimension(std::string_view name) const {
  const auto found = std::ranges::find(dimensions, name, &Dimension::name);
  if (found == dimensions.end()) throw std::out_of_range("no dimension is named " + std::string(name));
  return *found;
}

std::size_t Schema::size_of(const Variable& variable) const {
  std::size_t size = 1;
  for (const auto& name : variable.dimensions) size *= std::max<std::size_t>(1, dimension(name).labels.size());
  return size;
}

std::vector<std::string> Schema::element_names(const Variable& variable) const {
  if (variable.dimensions.empty()) return {variable.name};
  std::vector<std::string> names{variable.name + '['};
  for (const auto& name : variable.dimensions) {
    std::vector<std::string> longer;
    for (const auto& start : names) {
      for (const auto& label : dimension(name).labels) longer.push_back(start + label + ',');
    }
    names = std::move(longer);
  }
  for (auto& name : names) name.back() = ']';
  return names;
}

bool Schema::is_mirror(const Variable& variable, std::size_t element) const {
  if (variable.dimensions.size() != 2) return false;
  const auto& rows = dimension(variable.dimensions[0]).labels;
  return !rows.empty() && rows == dimension(variable.dimensions[1]).labels &&
         element / rows.size() > element % rows.size();
}

bool same_variables(const Schema& first, const Schema& second) {
  const auto same = [&](const Variable& one, const Variable& other) {
    return one.name == other.name && one.dimensions == other.dimensions && first.size_of(one) == second.size_of(other);
  };
  return std::ranges::equal(first.draw, second.draw, same) && std::ranges::equal(first.state, second.state, same);
}

}  // namespace codonbayes
