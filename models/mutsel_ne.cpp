#include "codon_chain.hpp"
#include "codonbayes/blocks/dated_branches.hpp"
#include "codonbayes/blocks/predicted_omega.hpp"

namespace codonbayes {

/// Latrille, Lanore and Lartillot (2021).
Model mutsel_ne_model() {
  constexpr Effect kEffect = Effect::kPopulationSize;
  return codon_model(
      {.name = "mutsel-ne",
       .description = "site fitness profiles, with Ne, mutation rate and traits along a dated tree",
       .tables = {"profiles", "traits", "calibrations"},
       .uses_root = true,
       .uses_marks = true},
      {.branches =
           [](Declarations& declared, const Analysis& analysis) {
             return make_dated_branches(declared, analysis.settings, analysis.data, kEffect);
           },
       .profiles =
           [](Declarations& declared, const Analysis& analysis) {
             return SiteProfiles::make(declared, analysis.settings, analysis.data);
           },
       .outputs = {declare_omega0, declare_branch_omega0},
       .options = {SiteProfiles::options(), dated_branch_options(kEffect)},
       .before_simulation = [](Analysis& analysis) { add_implied_traits(analysis.fixed, analysis.data); }});
}

}  // namespace codonbayes
