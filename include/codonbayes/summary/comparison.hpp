#pragma once

#include "codonbayes/summary/summary.hpp"

namespace codonbayes {

/// Sets the dN/dS of one posterior (`omega`) against what the profiles of another predict (`omega0`), for each site and
/// for the gene. Throws InputError unless each has its quantity for every site, and both have the same alignment,
/// genetic code and unrooted topology. It finds spare threads through `parallel_for`.
[[nodiscard]] Summary compare(const Posterior& predicted, const Posterior& observed, const Reference& reference = {});

}  // namespace codonbayes
