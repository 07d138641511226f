#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "codonbayes/data/dataset.hpp"
#include "source.hpp"
#include "tree_parser.hpp"

// What calibrations in a table and in a tree have in common.
namespace codonbayes {

/// A calibration as it was written, with its node in the whole tree.
struct CalibrationEntry {
  Calibration bounds;
  std::string label;
  std::string_view place;
};

/// Records a fault for bounds that are no ages, and for tails that are no probabilities.
void check_bounds(Source& source, const CalibrationEntry& entry);

/// Checks the entries against each other, and moves them to the pruned tree. Both trees have all nodes named.
[[nodiscard]] std::vector<Calibration> settle_calibrations(Source& source, const std::vector<CalibrationEntry>& entries,
                                                           const Tree& whole, const Tree& pruned, Notices& notices);

/// Whether a node's label is written as one of MCMCTree's calibrations, of any kind.
[[nodiscard]] bool is_calibration_label(std::string_view label);

/// Reads such labels, and takes them off their nodes. A kind other than bounds is a fault.
[[nodiscard]] std::vector<CalibrationEntry> take_calibration_labels(Source& source, WrittenTree& written);

}  // namespace codonbayes
