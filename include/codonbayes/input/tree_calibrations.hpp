#pragma once

#include <string_view>

namespace codonbayes {

/// As `InputFiles::calibrations`, it has the labels of the tree's inner nodes read as MCMCTree's calibrations.
inline constexpr std::string_view kCalibrationsInTree = "<labels of the tree>";

}  // namespace codonbayes
