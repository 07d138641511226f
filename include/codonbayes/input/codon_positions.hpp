#pragma once

#include <filesystem>

namespace codonbayes {

/// Whether `--partitions` asks for the three positions of the codons, and names no file. A settings file puts its own
/// folder before the word.
[[nodiscard]] inline bool means_codon_positions(const std::filesystem::path& partitions) {
  return partitions.filename() == "codon-positions";
}

}  // namespace codonbayes
