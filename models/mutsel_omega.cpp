#include "codon_chain.hpp"

namespace codonbayes {

/// Rodrigue, Latrille and Lartillot (2021).
Model mutsel_omega_model() {
  return codon_model({.name = "mutsel-omega",
                      .description = "site fitness profiles, and omega*: dN/dS beyond what they explain",
                      .tables = {"profiles"}},
                     {.branches = free_lengths(),
                      .profiles = site_profiles(),
                      .omegas = site_omegas(omega_class_options(), make_omega_classes),
                      .outputs = {declare_omega0, declare_site_omega_star, declare_site_selection}});
}

}  // namespace codonbayes
