#include "codon_chain.hpp"

namespace codonbayes {

/// Latrille, Lanore and Lartillot (2021).
Model mutsel_ne_model() {
  return codon_model({.name = "mutsel-ne",
                      .description = "site fitness profiles, with Ne, mutation rate and traits along a dated tree",
                      .tables = {"profiles", "traits", "calibrations"},
                      .uses_root = true,
                      .uses_marks = true},
                     {.branches = dated_branches(Effect::kPopulationSize),
                      .profiles = site_profiles(),
                      .outputs = {declare_omega0, declare_branch_omega0}});
}

}  // namespace codonbayes
