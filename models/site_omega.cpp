#include "codon_chain.hpp"

namespace codonbayes {

Model site_omega_model() {
  return codon_model({.name = "site-omega", .description = "dN/dS for each site, from a gamma law"},
                     {.branches = free_lengths(),
                      .profiles = flat_profiles(),
                      .omegas = site_omegas(gamma_omega_options(), make_gamma_omegas),
                      .outputs = {declare_site_selection}});
}

}  // namespace codonbayes
