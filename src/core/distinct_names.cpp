#include "codonbayes/core/distinct_names.hpp"

#include <algorithm>
#include <utility>

namespace codonbayes {

DistinctNames::DistinctNames(std::set<std::string> taken, std::vector<std::string> endings)
    : taken_(std::move(taken)), endings_(std::move(endings)) {}

std::string DistinctNames::claim(std::string name) {
  const auto is_taken = [&](const std::string& ending) { return taken_.contains(name + ending); };
  while (std::ranges::any_of(endings_, is_taken)) name.insert(0, "trait_");
  for (const std::string& ending : endings_) taken_.insert(name + ending);
  return name;
}

Schema with_distinct_labels(Schema schema) {
  for (Dimension& dimension : schema.dimensions) {
    DistinctNames names;
    for (std::string& label : dimension.labels) label = names.claim(label);
  }
  return schema;
}

}  // namespace codonbayes
