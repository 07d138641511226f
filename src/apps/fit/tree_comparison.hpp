#pragma once

#include <filesystem>
#include <span>

#include "options/command.hpp"

namespace codonbayes {

/// Fits the request's models on each tree, in a folder for each, and tests the trees under each model.
void compare_trees(Request request, Dataset data, std::span<const Tree> trees, const std::filesystem::path& folder);

}  // namespace codonbayes
