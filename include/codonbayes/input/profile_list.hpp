#pragma once

#include <filesystem>
#include <vector>

#include "codonbayes/core/error.hpp"
#include "codonbayes/data/dataset.hpp"

namespace codonbayes {

/// A table of profiles with any number of rows. In a dataset with more sites than that, each site chooses among them.
[[nodiscard]] std::vector<Profile> read_profile_list(const std::filesystem::path& path, Notices& notices);

}  // namespace codonbayes
