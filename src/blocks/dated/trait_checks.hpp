#pragma once

#include <span>

#include "codonbayes/data/dataset.hpp"

namespace codonbayes {

/// Throws InputError for a trait that is constant, or a linear function of others. The posterior would then be
/// improper, since the variance of its own changes can fall to 0 at no cost. One value alone is refused unless `raw`,
/// because it gives no scale to standardise by.
void require_informative_traits(std::span<const Trait> traits, bool raw);

}  // namespace codonbayes
