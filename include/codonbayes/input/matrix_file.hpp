#pragma once

#include <string>

#include "codonbayes/data/dataset.hpp"

namespace codonbayes {

/// In the layout of PAML's `.dat` files, with numbers that read back exactly.
[[nodiscard]] std::string matrix_text(const AminoAcidMatrix& matrix);

}  // namespace codonbayes
