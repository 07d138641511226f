#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "codonbayes/core/objective.hpp"
#include "codonbayes/core/schema.hpp"
#include "codonbayes/data/dataset.hpp"
#include "codonbayes/parameters/layout_options.hpp"

namespace codonbayes {

/// The partitions of a fit, or the whole alignment as the only one, with the values that are fixed for each.
struct PartitionedData {
  enum class Clock { kNone, kGlobal, kLocal };

  struct Part {
    std::string suffix;  ///< Of the names of its own parameters, as in `kappa[gene1]`. Empty if it is alone.
    std::vector<std::size_t> sites;
    Dataset data;
    Arrays fixed;  ///< By names without the suffix.
    double share;  ///< Of all sites.
  };

  /// A fixed value applies to all partitions, unless its name has a suffix or there is a value for each of them.
  /// Throws InputError for settings that do not suit the data.
  PartitionedData(const Dataset& data, const Settings& settings, const Arrays& fixed);

  [[nodiscard]] std::vector<std::string> suffixes() const;
  /// Throws InputError if a part has a fixed value of any other name.
  void refuse_unknown(std::size_t part, std::span<const std::string> known) const;

  Dataset whole;
  std::vector<Part> parts;
  Separation separate;
  Clock clock = Clock::kNone;
  std::vector<double> fixed_rates;  ///< By part; empty if they are not given.
  Arrays fixed_for_clock;
};

/// The values without a suffix, and in their place those with this one.
[[nodiscard]] NamedValues values_of_part(const std::string& suffix, const NamedValues& values);
/// Lets `change` work on the values of each part.
void change_each_part(std::span<const std::string> suffixes, NamedValues& values,
                      const std::function<void(std::size_t part, NamedValues&)>& change);

}  // namespace codonbayes
