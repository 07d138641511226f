#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "codonbayes/core/option.hpp"

namespace codonbayes {

struct Dataset;

/// `--clock` and `--separate`. Both are empty unless they are given.
[[nodiscard]] std::vector<Option> layout_options();

/// Whether there are partitions, or one of those options is given.
[[nodiscard]] bool needs_layout(const Dataset& data, const Settings& settings);

/// What each partition has for itself.
struct Separation {
  /// Reads `--separate`, or `usual` if that is not given. Throws InputError for an unknown word.
  Separation(const Settings& settings, std::string_view usual);

  bool rates = false;  ///< A factor on all branch lengths.
  bool frequencies = false;
  bool exchangeabilities = false;  ///< Such as kappa.
  bool gamma = false;              ///< With the share of invariant sites.
  bool omega = false;              ///< All that describes the classes of omega.
  bool lengths = false;
};

/// The value of an option that is a word. Throws InputError unless it is one of `known`.
[[nodiscard]] std::string chosen_word(const Settings& settings, const std::string& option,
                                      const std::vector<std::string>& known);

}  // namespace codonbayes
