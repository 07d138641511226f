#include "codon_chain.hpp"
#include "codonbayes/blocks/free_lengths.hpp"
#include "codonbayes/blocks/predicted_omega.hpp"

namespace codonbayes {

Model mutsel_model() {
  return codon_model(
      {.name = "mutsel", .description = "site fitness profiles under mutation and selection", .tables = {"profiles"}},
      {.branches =
           [](Declarations& declared, const Analysis& analysis) {
             return make_free_lengths(declared, analysis.settings, analysis.data.tree);
           },
       .profiles =
           [](Declarations& declared, const Analysis& analysis) {
             return SiteProfiles::make(declared, analysis.settings, analysis.data);
           },
       .outputs = {declare_omega0},
       .options = {SiteProfiles::options(), free_length_options()}});
}

}  // namespace codonbayes
