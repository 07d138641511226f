#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "codonbayes/blocks/augmented_data.hpp"
#include "codonbayes/blocks/branches.hpp"
#include "codonbayes/blocks/nucleotide_mutation.hpp"
#include "codonbayes/blocks/site_profiles.hpp"
#include "codonbayes/models/model.hpp"

namespace codonbayes {

/// The blocks in which codon models differ.
struct CodonParts {
  using Output = std::function<void(Declarations&, const NucleotideMutation&, const SiteProfiles&, const Branches&)>;

  std::function<std::unique_ptr<Branches>(Declarations&, const Analysis&)> branches;
  std::function<std::unique_ptr<SiteProfiles>(Declarations&, const Analysis&)> profiles;
  std::vector<Output> outputs;
  std::vector<std::vector<Option>> options;  ///< Those of the blocks above.
  /// Adds to the inputs what a simulation should produce besides them.
  std::function<void(Analysis&)> before_simulation = [](Analysis&) {};
};

/// Gives a named model its options, and all that `run`, `likelihood` and `simulate` do with it.
[[nodiscard]] Model codon_model(Model model, const CodonParts& parts);

}  // namespace codonbayes
