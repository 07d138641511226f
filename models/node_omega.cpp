#include "codon_chain.hpp"
#include "codonbayes/blocks/dated_branches.hpp"

namespace codonbayes {

Model node_omega_model() {
  constexpr Effect kEffect = Effect::kOmega;
  return codon_model(
      {.name = "node-omega",
       .description = "dN/dS, mutation rate and traits along a dated tree",
       .tables = {"traits", "calibrations"},
       .uses_root = true,
       .uses_marks = true},
      {.branches =
           [](Declarations& declared, const Analysis& analysis) {
             return make_dated_branches(declared, analysis.settings, analysis.data, kEffect);
           },
       .profiles = [](Declarations& /*declared*/,
                      const Analysis& analysis) { return SiteProfiles::make_flat(analysis.data); },
       .outputs = {},
       .options = {dated_branch_options(kEffect)},
       .before_simulation = [](Analysis& analysis) { add_implied_traits(analysis.fixed, analysis.data); }});
}

}  // namespace codonbayes
