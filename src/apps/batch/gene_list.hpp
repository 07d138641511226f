#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "options/choices.hpp"

namespace codonbayes {

struct Gene {
  std::string name;
  std::filesystem::path alignment;
  std::uintmax_t size = 0;  ///< About the bytes of its text, which stand for its cost.

  /// The name as that of a folder. Different names give different folders.
  [[nodiscard]] std::string folder_name() const;
};

/// The genes of a folder or of a list, in the order of their names. In a folder, `other_inputs` are not genes.
/// Throws InputError if there is no gene, or if two have one name.
[[nodiscard]] std::vector<Gene> list_genes(const std::filesystem::path& folder_or_list,
                                           std::span<const std::filesystem::path> other_inputs, Notices& notices);

struct Shard {
  std::size_t index = 0;  ///< From 0.
  std::size_t count = 1;
};

/// Reads `--shard I/N`; all genes without it.
[[nodiscard]] Shard chosen_shard(const Choices& choices);

/// The shard's genes, largest first. Shards have about the same total size.
[[nodiscard]] std::vector<const Gene*> genes_of(Shard shard, std::span<const Gene> genes);

}  // namespace codonbayes
