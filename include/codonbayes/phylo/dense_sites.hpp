#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "codonbayes/core/fitted_sites.hpp"
#include "codonbayes/phylo/mixture_likelihood.hpp"

namespace codonbayes {

/// Some sites of an alignment, and their model.
struct DensePart {
  DenseMixture mixture;
  std::vector<int> branch_class;        ///< By node.
  std::vector<int> states = {};         ///< The alignment's number for each of the mixture's; empty if they agree.
  std::vector<std::size_t> sites = {};  ///< Empty for all.
};

/// Each site is in one part.
[[nodiscard]] std::shared_ptr<FittedSites> make_dense_sites(Tree tree, Alignment alignment, const GeneticCode& code,
                                                            std::vector<DensePart> parts);

}  // namespace codonbayes
