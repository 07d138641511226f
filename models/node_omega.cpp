#include "codon_chain.hpp"

namespace codonbayes {

Model node_omega_model() {
  return codon_model({.name = "node-omega",
                      .description = "dN/dS, mutation rate and traits along a dated tree",
                      .tables = {"traits", "calibrations"},
                      .uses_root = true,
                      .uses_marks = true},
                     {.branches = dated_branches(Effect::kOmega), .profiles = flat_profiles()});
}

}  // namespace codonbayes
