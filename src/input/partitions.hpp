#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "codonbayes/core/error.hpp"
#include "codonbayes/data/dataset.hpp"
#include "source.hpp"

namespace codonbayes {

inline constexpr std::size_t kMaxPartitions = 10'000;

/// Every `step`th position from `first` to `last`, which count from 1.
struct WrittenRange {
  static constexpr std::size_t kToTheEnd = 0;

  std::string partition;
  std::size_t first;
  std::size_t last;
  std::size_t step = 1;
  std::string_view place = {};
};

/// What ranges refer to.
struct RowLength {
  std::size_t sites;
  /// In a row of the file: three for a site that was read from a codon, and perhaps those of a dropped stop.
  std::size_t letters;
};

/// From a table, from RAxML's format, or from the character sets of a NEXUS file.
[[nodiscard]] std::vector<WrittenRange> parse_ranges(Source& source, Notices& notices);

/// The ranges may count sites or letters, since only one of the two covers the alignment. Fails unless each site is in
/// exactly one partition.
[[nodiscard]] std::vector<Partition> make_partitions(Source& source, const std::vector<WrittenRange>& ranges,
                                                     RowLength columns);

[[nodiscard]] std::vector<WrittenRange> codon_position_ranges();

/// A table with the columns `partition`, `first`, `last` and `step`.
[[nodiscard]] std::string partitions_text(const std::vector<Partition>& partitions);

}  // namespace codonbayes
