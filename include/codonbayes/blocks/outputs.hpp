#pragma once

#include "codonbayes/blocks/branches.hpp"
#include "codonbayes/blocks/declarations.hpp"
#include "codonbayes/blocks/nucleotide_mutation.hpp"
#include "codonbayes/blocks/site_omegas.hpp"
#include "codonbayes/blocks/site_profiles.hpp"

namespace codonbayes {

/// The blocks of a codon model, from which its outputs are derived.
struct CodonBlocks {
  const NucleotideMutation& mutation;
  const SiteProfiles& profiles;
  const SiteOmegas& omegas;
  const Branches& branches;
  const Histories& histories;
};

/// A column of the table of sites.
[[nodiscard]] Variable site_variable(const std::string& name, const std::string& description,
                                     Monitor monitor = Monitor::kNone);

/// omega0 of the gene and of each site. Where population size varies, these are at its geometric mean over the length
/// of the tree, which unlike the root's size is well determined.
void declare_omega0(Declarations& declared, CodonBlocks blocks);

/// omega0 of the gene at each branch's own population size.
void declare_branch_omega0(Declarations& declared, CodonBlocks blocks);

/// Each site's factor on the non-synonymous rates, as `omega_star`.
void declare_site_omega_star(Declarations& declared, CodonBlocks blocks);

/// Each site's dN/dS, the probability that its factor is above 1, and the substitutions behind that.
void declare_site_selection(Declarations& declared, CodonBlocks blocks);

/// Each site's numbers of synonymous and of non-synonymous substitutions.
void declare_site_substitutions(Declarations& declared, const Histories& histories, const GeneticCode& code);

}  // namespace codonbayes
