#pragma once

#include <vector>

#include "parts.hpp"

namespace codonbayes {

/// What codon models differ in.
struct CodonParts {
  Part<Branches> branches;
  Part<SiteProfiles> profiles;
  Part<SiteOmegas> omegas = no_omega();
  std::vector<void (*)(Declarations&, CodonBlocks)> outputs = {};
};

/// Gives a named model its options, and all that `run`, `likelihood` and `simulate` do with it.
[[nodiscard]] Model codon_model(Model model, const CodonParts& parts);

}  // namespace codonbayes
