#include "codon_chain.hpp"

namespace codonbayes {

Model mutsel_model() {
  return codon_model(
      {.name = "mutsel", .description = "site fitness profiles under mutation and selection", .tables = {"profiles"}},
      {.branches = free_lengths(), .profiles = site_profiles(), .outputs = {declare_omega0}});
}

}  // namespace codonbayes
