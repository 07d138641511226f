#pragma once

#include <set>
#include <string>
#include <vector>

#include "codonbayes/core/schema.hpp"

namespace codonbayes {

/// Hands out names that differ from each other, also with any of some endings added. The program's own names are
/// claimed first, so one that is taken is a trait's.
class DistinctNames {
 public:
  explicit DistinctNames(std::set<std::string> taken = {}, std::vector<std::string> endings = {""});

  /// `name`, with `trait_` before it as often as it takes.
  [[nodiscard]] std::string claim(std::string name);

 private:
  std::set<std::string> taken_;
  std::vector<std::string> endings_;
};

/// Renames the repeats among the labels of each dimension.
[[nodiscard]] Schema with_distinct_labels(Schema schema);

}  // namespace codonbayes
