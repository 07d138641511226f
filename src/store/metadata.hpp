#pragma once

#include <string>
#include <vector>

#include "codonbayes/core/run_state.hpp"

// The JSON texts of a run file. Reading a malformed one throws hdf5::Error.

namespace codonbayes {

/// Without the constants' values.
[[nodiscard]] std::string schema_to_text(const Schema& schema);
[[nodiscard]] Schema schema_from_text(const std::string& text);

[[nodiscard]] std::string acceptance_to_text(const std::vector<Acceptance>& acceptance);
[[nodiscard]] std::vector<Acceptance> acceptance_from_text(const std::string& text);

/// The arrays of all chains end to end, and an index of their names and sizes.
struct PackedCheckpoints {
  std::string index;
  std::vector<double> values;
};
[[nodiscard]] PackedCheckpoints pack(const std::vector<ChainCheckpoint>& checkpoints);
[[nodiscard]] std::vector<ChainCheckpoint> unpack(const PackedCheckpoints& packed);

}  // namespace codonbayes
