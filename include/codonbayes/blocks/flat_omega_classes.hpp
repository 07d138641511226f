#pragma once

#include "codonbayes/blocks/site_omegas.hpp"

namespace codonbayes {

/// The classes of `make_omega_classes` for flat fitness, where the factor is dN/dS itself and 1 is no special value.
[[nodiscard]] std::vector<Option> flat_omega_class_options();
[[nodiscard]] std::unique_ptr<SiteOmegas> make_flat_omega_classes(Declarations& declared, const Settings& settings,
                                                                  std::size_t sites);

}  // namespace codonbayes
