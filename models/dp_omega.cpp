#include "codon_chain.hpp"

namespace codonbayes {

Model dp_omega_model() {
  return codon_model({.name = "dp-omega", .description = "dN/dS for each site, from a Dirichlet process"},
                     {.branches = free_lengths(),
                      .profiles = flat_profiles(),
                      .omegas = site_omegas(process_omega_options(), make_process_omegas),
                      .outputs = {declare_site_selection}});
}

}  // namespace codonbayes
