#include "codon_chain.hpp"
#include "codonbayes/blocks/flat_omega_classes.hpp"

namespace codonbayes {

Model class_omega_model() {
  return codon_model({.name = "class-omega", .description = "dN/dS for each site, from a fixed number of classes"},
                     {.branches = free_lengths(),
                      .profiles = flat_profiles(),
                      .omegas = site_omegas(flat_omega_class_options(), make_flat_omega_classes),
                      .outputs = {declare_site_selection}});
}

}  // namespace codonbayes
