#pragma once

#include <functional>
#include <span>
#include <vector>

#include "codonbayes/numeric/random.hpp"
#include "codonbayes/phylo/mixture_likelihood.hpp"

namespace codonbayes {

/// Draws the state of each taxon at so many sites, and returns the class of each site.
std::vector<int> simulate_mixture(const Tree& tree, std::span<const int> branch_class, const DenseMixture& mixture,
                                  const StreamFamily& streams, std::size_t sites,
                                  const std::function<void(int taxon, std::size_t site, int state)>& put);

}  // namespace codonbayes
